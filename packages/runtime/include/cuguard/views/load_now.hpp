// A read that the compiler cannot delay, for tuning guarded kernels.
#pragma once

#include "../detail/base/config.hpp"

CUGUARD_DETAIL_BEGIN

/// Reads `element` at this point in the code. The compiler may delay a plain read until its first use. If a guard on an
/// index that was itself loaded comes in between, the two loads then run one after the other. This lets them overlap.
///
///   const float weight = cuguard::load_now(weights[i]);
///   sum += weight * x[columns[i]];
template <class T>
CUGUARD_DETAIL_INLINE T load_now(const T& element) {
  const T value = element;
  asm volatile("" ::: "memory");
  return value;
}

CUGUARD_DETAIL_END
