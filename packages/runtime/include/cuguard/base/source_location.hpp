#pragma once

#include "../detail/base/config.hpp"

#define CUGUARD_DETAIL_HERE (::cuguard::source_location{__FILE__, __LINE__})

CUGUARD_DETAIL_BEGIN

/// A line of the caller's source. Most functions take one as a last, defaulted argument, and name it in their reports.
/// The file name must outlive the location, as a literal does. A wrapper can pass on its own caller's line:
///
///   void finish(cudaStream_t stream, cuguard::source_location caller = cuguard::source_location::current()) {
///     cuguard::synchronize(stream, caller);
///   }
struct source_location {
  const char* file = "";
  int line = 0;

  /// As a default argument, this gives the location of the call.
  static constexpr source_location current(const char* file = __builtin_FILE(), int line = __builtin_LINE()) noexcept {
    return {file, line};
  }
};

CUGUARD_DETAIL_END
