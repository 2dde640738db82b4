// For kernels that take __half and __nv_bfloat16 as they take other numbers.
#pragma once

#include "../detail/base/half.hpp"

CUGUARD_DETAIL_BEGIN

/// The type to compute in for elements of type T: float for __half and __nv_bfloat16, and otherwise T.
template <class T>
using compute_type = std::conditional_t<detail::is_half<T>, float, T>;

/// A static_cast that also works in PyTorch's builds, which turn off the conversions of __half and __nv_bfloat16. It
/// converts those through float, and rounds to the nearest.
///
///   y[i] = cuguard::numeric_cast<T>(cuguard::numeric_cast<float>(x[i]) * scale);
template <class To, class From>
CUGUARD_DETAIL_INLINE To numeric_cast(const From& value) {
  if constexpr (detail::is_half<From>) {
    return ::cuguard::numeric_cast<To>(detail::half_to_float(value));
  } else if constexpr (detail::is_half<To>) {
    return detail::float_to_half<To>(static_cast<float>(value));
  } else {
    return static_cast<To>(value);
  }
}

CUGUARD_DETAIL_END
