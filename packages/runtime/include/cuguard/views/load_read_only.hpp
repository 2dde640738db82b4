// A read of memory that does not change while the kernel runs.
#pragma once

#include "../detail/base/half.hpp"

CUGUARD_DETAIL_BEGIN

namespace detail {
// Whether a T can be read in one access, as numbers, halves, float2, float4 and packets can.
template <class T>
constexpr bool is_one_load =
    sizeof(T) == alignof(T) && sizeof(T) <= 16 && !std::is_array_v<T> && !std::is_volatile_v<T>;
}  // namespace detail

/// Reads an element of global memory that no thread writes while this kernel runs. It is the load that a
/// `const T* __restrict__` gets, which the compiler may move above a store, and need not repeat after one.
///
///   out(y, x) = cuguard::load_read_only(in(y, x)) * cuguard::load_read_only(scale[0]);
template <class T>
CUGUARD_DETAIL_INLINE T load_read_only(const T& element) {
  static_assert(detail::is_one_load<T>, "load_read_only takes a type of up to 16 bytes that is aligned to its size");
#ifdef __CUDA_ARCH__
  // __ldg is volatile, so a second read of the same element would stay, as would one whose value is not used.
  if constexpr (sizeof(T) == 16) {
    uint4 bits;
    asm("ld.global.nc.v4.b32 {%0, %1, %2, %3}, [%4];"
        : "=r"(bits.x), "=r"(bits.y), "=r"(bits.z), "=r"(bits.w)
        : "l"(&element));
    return detail::same_bits<T>(bits);
  } else if constexpr (sizeof(T) == 8) {
    unsigned long long bits;
    asm("ld.global.nc.b64 %0, [%1];" : "=l"(bits) : "l"(&element));
    return detail::same_bits<T>(bits);
  } else if constexpr (sizeof(T) == 4) {
    unsigned bits;
    asm("ld.global.nc.b32 %0, [%1];" : "=r"(bits) : "l"(&element));
    return detail::same_bits<T>(bits);
  } else {
    unsigned short bits;
    if constexpr (sizeof(T) == 2) {
      asm("ld.global.nc.b16 %0, [%1];" : "=h"(bits) : "l"(&element));
    } else {
      asm("ld.global.nc.u8 %0, [%1];" : "=h"(bits) : "l"(&element));
    }
    return detail::same_bits<T>(static_cast<std::conditional_t<sizeof(T) == 2, unsigned short, unsigned char>>(bits));
  }
#else
  return element;
#endif
}

CUGUARD_DETAIL_END
