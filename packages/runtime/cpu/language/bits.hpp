// CUDA's integer functions, and those that reinterpret or load a value.
#pragma once

#include <cstring>

CUDA_ON_CPU_BEGIN

// Reinterprets a value's bytes as another type. If the sizes differ, it truncates them or pads them with zeros.
template <class To, class From>
To with_bits_of(From from) noexcept {
  To to{};
  std::memcpy(&to, &from, sizeof to < sizeof from ? sizeof to : sizeof from);
  return to;
}

namespace api {

inline int __popc(unsigned x) noexcept { return __builtin_popcount(x); }
inline int __popcll(unsigned long long x) noexcept { return __builtin_popcountll(x); }
inline int __clz(int x) noexcept { return x ? __builtin_clz(static_cast<unsigned>(x)) : 32; }
inline int __clzll(long long x) noexcept { return x ? __builtin_clzll(static_cast<unsigned long long>(x)) : 64; }
inline int __ffs(int x) noexcept { return __builtin_ffs(x); }
inline int __ffsll(long long x) noexcept { return __builtin_ffsll(x); }

inline unsigned long long __brevll(unsigned long long x) noexcept {
  x = (x & 0x5555555555555555) << 1 | (x >> 1 & 0x5555555555555555);
  x = (x & 0x3333333333333333) << 2 | (x >> 2 & 0x3333333333333333);
  return __builtin_bswap64((x & 0x0f0f0f0f0f0f0f0f) << 4 | (x >> 4 & 0x0f0f0f0f0f0f0f0f));
}
inline unsigned __brev(unsigned x) noexcept { return static_cast<unsigned>(__brevll(x) >> 32); }

inline unsigned __umul24(unsigned x, unsigned y) noexcept { return (x & 0xffffff) * (y & 0xffffff); }
inline int __mul24(int x, int y) noexcept {
  const auto low_bits = [](int value) { return ((value & 0xffffff) ^ 0x800000) - 0x800000ll; };
  return static_cast<int>(low_bits(x) * low_bits(y));
}
inline int __mulhi(int x, int y) noexcept { return static_cast<int>(1ll * x * y >> 32); }
inline unsigned __umulhi(unsigned x, unsigned y) noexcept { return static_cast<unsigned>(1ull * x * y >> 32); }
inline long long __mul64hi(long long x, long long y) noexcept {
  return static_cast<long long>(__int128_t{x} * y >> 64);
}
inline unsigned long long __umul64hi(unsigned long long x, unsigned long long y) noexcept {
  return static_cast<unsigned long long>(__uint128_t{x} * y >> 64);
}

inline unsigned __funnelshift_l(unsigned low, unsigned high, unsigned shift) noexcept {
  return static_cast<unsigned>(((1ull * high << 32 | low) << shift % 32) >> 32);
}
inline unsigned __funnelshift_r(unsigned low, unsigned high, unsigned shift) noexcept {
  return static_cast<unsigned>((1ull * high << 32 | low) >> shift % 32);
}
inline unsigned __byte_perm(unsigned low, unsigned high, unsigned choices) noexcept {
  unsigned result = 0;
  for (unsigned byte = 0; byte < 4; ++byte)
    result |= (__funnelshift_r(choices >> 4 * byte & 4 ? high : low, 0, 8 * (choices >> 4 * byte)) & 255) << 8 * byte;
  return result;
}

inline int __float_as_int(float x) noexcept { return with_bits_of<int>(x); }
inline unsigned __float_as_uint(float x) noexcept { return with_bits_of<unsigned>(x); }
inline float __int_as_float(int x) noexcept { return with_bits_of<float>(x); }
inline float __uint_as_float(unsigned x) noexcept { return with_bits_of<float>(x); }
inline long long __double_as_longlong(double x) noexcept { return with_bits_of<long long>(x); }
inline double __longlong_as_double(long long x) noexcept { return with_bits_of<double>(x); }

template <class T>
T __ldg(const T* address) noexcept {
  return *address;
}

}  // namespace api
CUDA_ON_CPU_END
