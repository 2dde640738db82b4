// What the type of a kernel's parameter says about the memory that the kernel can reach.
#pragma once

#include <cstddef>
#include <type_traits>

#include "../../views/span.hpp"

CUGUARD_DETAIL_BEGIN
namespace detail {

// What a pointer or a view points to, or void for any other parameter.
template <class Parameter, bool = is_view<Parameter>>
struct target_of : std::conditional<std::is_pointer_v<Parameter>, std::remove_pointer_t<Parameter>, void> {};
template <class View>
struct target_of<View, true> {
  using type = typename View::element_type;
};

// Whether a T is large and aligned enough to contain an object of `Bytes` bytes that starts with a pointer. An
// incomplete class is assumed to be.
template <class T, std::size_t Bytes, class = void>
constexpr bool can_hold = std::is_class_v<T>;
template <class T, std::size_t Bytes>
constexpr bool can_hold<
    T, Bytes,
    std::enable_if_t<std::is_object_v<T>, decltype(void(sizeof(std::conditional_t<std::is_object_v<T>, T, char>)))>> =
    !std::is_arithmetic_v<T> && sizeof(T) >= Bytes && alignof(T) >= alignof(void*);

// A structure, or a pointer to pointers, can lead a kernel to memory that none of its arguments points to.
template <class Parameter>
constexpr bool may_hide_addresses =
    is_view<Parameter> || std::is_pointer_v<Parameter> ? can_hold<typename target_of<Parameter>::type, sizeof(void*)>
                                                       : can_hold<Parameter, sizeof(void*)>;

// Whether a kernel could write one of its views to the memory behind this parameter, for a later kernel to read.
template <class Parameter, class Target = typename target_of<Parameter>::type>
constexpr bool may_store_views = !std::is_const_v<Target> && can_hold<Target, sizeof(span<char>)>;

}  // namespace detail
CUGUARD_DETAIL_END
