// The maths functions of CUDA that the C library lacks. The fast forms, such as __expf, are as accurate here as the
// ordinary ones.
#pragma once

#include <math.h>
#include <stdlib.h>

#include <limits>
#include <type_traits>

// These are macros because glibc declares the same names, and defines none of them.
#define __expf expf
#define __exp10f exp10f
#define __logf logf
#define __log2f log2f
#define __log10f log10f
#define __powf powf
#define __sinf sinf
#define __cosf cosf
#define __tanf tanf
#define __sincosf sincosf

CUDA_ON_CPU_BEGIN

// Converts a whole number to an integer as a GPU does: NaN gives 0, and a value out of range gives the nearest limit.
template <class Integer>
Integer saturated(double whole) noexcept {
  using limits = std::numeric_limits<Integer>;
  if (whole >= limits::max()) return limits::max();
  return whole <= limits::min() ? limits::min() : whole != whole ? 0 : static_cast<Integer>(whole);
}

// Computes sin(pi * x). Unlike that expression, it is exact at every multiple of a half.
inline double sine_of_half_turns(double x) noexcept {
  const double within = ::remainder(x, 2);
  return ::sin(M_PI * (::fabs(within) > 0.5 ? ::copysign(1, within) - within : within));
}

template <class A, class B>
using common_number = std::enable_if_t<std::is_arithmetic_v<decltype(A{} + B{})>, decltype(A{} + B{})>;

namespace api {

template <class A, class B, class T = common_number<A, B>>
T min(A a, B b) noexcept {
  if constexpr (std::is_floating_point_v<T>) return ::fmin(static_cast<T>(a), static_cast<T>(b));
  return static_cast<T>(b) < static_cast<T>(a) ? static_cast<T>(b) : static_cast<T>(a);
}

template <class A, class B, class T = common_number<A, B>>
T max(A a, B b) noexcept {
  if constexpr (std::is_floating_point_v<T>) return ::fmax(static_cast<T>(a), static_cast<T>(b));
  return static_cast<T>(a) < static_cast<T>(b) ? static_cast<T>(b) : static_cast<T>(a);
}

// Defines name(double), name(float) and namef(float). They are templates, so that a newer C library's functions of the
// same names take precedence.
#define CUDA_ON_CPU_MATHS(name, ...)                                      \
  template <class = void>                                                 \
  double name(double x) noexcept {                                        \
    return __VA_ARGS__;                                                   \
  }                                                                       \
  template <class = void>                                                 \
  float name##f(float x) noexcept {                                       \
    return static_cast<float>(name<>(x));                                 \
  }                                                                       \
  template <class T, std::enable_if_t<std::is_same_v<T, float>, int> = 0> \
  float name(T x) noexcept {                                              \
    return name##f<>(x);                                                  \
  }

CUDA_ON_CPU_MATHS(rsqrt, 1 / ::sqrt(x))
CUDA_ON_CPU_MATHS(rcbrt, 1 / ::cbrt(x))
CUDA_ON_CPU_MATHS(sinpi, sine_of_half_turns(x))
CUDA_ON_CPU_MATHS(cospi, sine_of_half_turns(0.5 - ::fabs(::remainder(x, 2))))
CUDA_ON_CPU_MATHS(normcdf, ::erfc(-x* M_SQRT1_2) / 2)
#undef CUDA_ON_CPU_MATHS

template <class = void>
void sincospi(double x, double* sine, double* cosine) noexcept {
  *sine = sinpi<>(x), *cosine = cospi<>(x);
}
template <class = void>
void sincospif(float x, float* sine, float* cosine) noexcept {
  *sine = sinpif<>(x), *cosine = cospif<>(x);
}

inline unsigned umin(unsigned a, unsigned b) noexcept { return min(a, b); }
inline unsigned umax(unsigned a, unsigned b) noexcept { return max(a, b); }
inline float fdividef(float x, float y) noexcept { return x / y; }
inline float __saturatef(float x) noexcept { return ::fminf(::fmaxf(x, 0), 1); }
inline float __fdividef(float x, float y) noexcept { return x / y; }

// Defines an operation that rounds to nearest. The result is stored in a volatile, so that the compiler cannot fuse the
// operation with the next.
#define CUDA_ON_CPU_ROUNDED(name, operation)                  \
  inline float __f##name##_rn(float x, float y) noexcept {    \
    const volatile float result = x operation y;              \
    return result;                                            \
  }                                                           \
  inline double __d##name##_rn(double x, double y) noexcept { \
    const volatile double result = x operation y;             \
    return result;                                            \
  }

CUDA_ON_CPU_ROUNDED(add, +)
CUDA_ON_CPU_ROUNDED(sub, -)
CUDA_ON_CPU_ROUNDED(mul, *)
CUDA_ON_CPU_ROUNDED(div, /)
#undef CUDA_ON_CPU_ROUNDED

inline float __fmaf_rn(float x, float y, float z) noexcept { return ::fmaf(x, y, z); }
inline double __fma_rn(double x, double y, double z) noexcept { return ::fma(x, y, z); }
inline float __frcp_rn(float x) noexcept { return 1 / x; }
inline float __fsqrt_rn(float x) noexcept { return ::sqrtf(x); }
inline float __frsqrt_rn(float x) noexcept { return rsqrtf<>(x); }
inline float __int2float_rn(int x) noexcept { return static_cast<float>(x); }
inline float __uint2float_rn(unsigned x) noexcept { return static_cast<float>(x); }

#define CUDA_ON_CPU_CONVERT(mode, round)                                                 \
  inline int __float2int_##mode(float x) noexcept { return saturated<int>(round(x)); }   \
  inline int __double2int_##mode(double x) noexcept { return saturated<int>(round(x)); } \
  inline unsigned __float2uint_##mode(float x) noexcept { return saturated<unsigned>(round(x)); }

CUDA_ON_CPU_CONVERT(rn, ::rint)
CUDA_ON_CPU_CONVERT(rz, ::trunc)
CUDA_ON_CPU_CONVERT(ru, ::ceil)
CUDA_ON_CPU_CONVERT(rd, ::floor)
#undef CUDA_ON_CPU_CONVERT

}  // namespace api
CUDA_ON_CPU_END
