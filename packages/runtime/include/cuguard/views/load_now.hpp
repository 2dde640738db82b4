#pragma once

#include "../detail/base/config.hpp"

CUGUARD_DETAIL_BEGIN

/// Reads an element at this point. The compiler moves a plain read down to its first use, even past a guard on a loaded
/// index. It then waits for that load, where the two could have overlapped.
template <class T>
CUGUARD_DETAIL_INLINE T load_now(const T& element) {
  const T value = element;
  asm volatile("" ::: "memory");
  return value;
}

CUGUARD_DETAIL_END
