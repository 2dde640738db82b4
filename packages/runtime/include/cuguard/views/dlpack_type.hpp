#pragma once

#include "../detail/base/half.hpp"

CUGUARD_DETAIL_BEGIN

/// An element type as DLPack describes it: a DLDataTypeCode, the bits of one number, and the numbers in an element.
struct dlpack_type {
  unsigned code = 0;
  unsigned bits = 0;  ///< 0 if the type is not known
  unsigned lanes = 1;
};

namespace detail {

// A vector, such as float4 or __half2, has members x and y.
template <class T, class = void>
constexpr bool is_vector = false;
template <class T>
constexpr bool is_vector<T, std::enable_if_t<std::is_same_v<decltype(T::x), decltype(T::y)>>> = true;
template <class T, class = void>
constexpr bool is_complex = false;
template <class T>
constexpr bool is_complex<T, std::enable_if_t<std::is_floating_point_v<decltype(std::declval<const T&>().imag())>>> =
    true;

template <class T>
constexpr dlpack_type describe_for_dlpack() noexcept {
  enum : unsigned { signed_code, unsigned_code, float_code, bfloat_code = 4, complex_code, bool_code };
  constexpr unsigned bits = 8 * sizeof(T);
  if constexpr (is_vector<T>) {
    const dlpack_type lane = describe_for_dlpack<decltype(T::x)>();
    return {lane.code, lane.bits, bits / 8 / sizeof(T::x)};
  }
  if (std::is_same_v<T, bool>) return {bool_code, bits};
  if (std::is_integral_v<T>) return {std::is_signed_v<T> ? signed_code : unsigned_code, bits};
  if (std::is_same_v<T, float> || std::is_same_v<T, double> || std::is_same_v<T, __half>) return {float_code, bits};
  if (std::is_same_v<T, __nv_bfloat16>) return {bfloat_code, bits};
  return {complex_code, is_complex<T> ? bits : 0};
}

}  // namespace detail

/// The type that a DLTensor must have to be viewed as T. It is known for bool, integers, float, double, __half,
/// __nv_bfloat16, complex numbers, and vectors such as float4. Specialise it for any other type:
///
///   template <>
///   inline constexpr cuguard::dlpack_type cuguard::dlpack_type_of<__nv_fp8_e4m3>{kDLFloat8_e4m3fn, 8};
template <class T>
inline constexpr dlpack_type dlpack_type_of = detail::describe_for_dlpack<T>();

CUGUARD_DETAIL_END
