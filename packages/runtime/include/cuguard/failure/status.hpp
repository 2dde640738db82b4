#pragma once

#include <cstring>
#include <type_traits>

#include "../detail/base/config.hpp"

CUGUARD_DETAIL_BEGIN

namespace detail {

// Describes the library that a status type belongs to. Each header in api/ specialises this for its library's type.
template <class Status>
struct library {
  static constexpr bool known = false;
};

template <>
struct library<cudaError_t> {
  static constexpr bool known = true;
  static constexpr const char* name = "runtime";
};

template <class Status>
using if_status = std::enable_if_t<library<Status>::known, int>;

}  // namespace detail

/// A status exactly as a CUDA library gave it. It compares with that library's own constants, and is never equal to
/// another library's:
///
///   if (failure.status() == cudaErrorMemoryAllocation) use_smaller_batches();
struct status {
  const char* library;  ///< "runtime", "driver", "cublas" and so on
  int code;             ///< the status's numeric value
  const char* name;     ///< such as "cudaErrorInvalidValue"

  /// A status equals a constant such as cudaErrorInvalidValue if both the library and the code match.
  template <class Status, detail::if_status<Status> = 0>
  friend bool operator==(const status& left, Status right) noexcept {
    return left.code == static_cast<int>(right) && std::strcmp(left.library, detail::library<Status>::name) == 0;
  }
  template <class Status, detail::if_status<Status> = 0>
  friend bool operator==(Status left, const status& right) noexcept {
    return right == left;
  }
  template <class Status, detail::if_status<Status> = 0>
  friend bool operator!=(const status& left, Status right) noexcept {
    return !(left == right);
  }
  template <class Status, detail::if_status<Status> = 0>
  friend bool operator!=(Status left, const status& right) noexcept {
    return !(right == left);
  }
};

CUGUARD_DETAIL_END
