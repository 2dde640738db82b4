#pragma once

#include "config.hpp"

#define CUGUARD_DETAIL_HERE (::cuguard::source_location{__FILE__, __LINE__})

CUGUARD_DETAIL_BEGIN

/// A line of the caller's source. The file name must outlive the location, as a literal does.
struct source_location {
  const char* file = "";
  int line = 0;

  /// As a default argument, this gives the location of the call.
  static constexpr source_location current(const char* file = __builtin_FILE(), int line = __builtin_LINE()) noexcept {
    return {file, line};
  }
};

CUGUARD_DETAIL_END
