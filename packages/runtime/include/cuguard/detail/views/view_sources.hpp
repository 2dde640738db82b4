// Traits for what a view can be made from. Thrust and libcu++ types are detected by their members, and never included.
#pragma once

#include "../../views/guard_mode.hpp"
#include "../base/standard_library.hpp"

CUGUARD_DETAIL_BEGIN

template <class T, guard_mode Mode = CUGUARD_DETAIL_DEFAULT_MODE>
class span;
template <class T, guard_mode Mode = CUGUARD_DETAIL_DEFAULT_MODE>
class span2d;
template <class T, guard_mode Mode = CUGUARD_DETAIL_DEFAULT_MODE>
class span3d;

namespace detail {

template <class>
constexpr bool is_view = false;
template <class T, guard_mode Mode>
constexpr bool is_view<span<T, Mode>> = true;
template <class T, guard_mode Mode>
constexpr bool is_view<span2d<T, Mode>> = true;
template <class T, guard_mode Mode>
constexpr bool is_view<span3d<T, Mode>> = true;

// A base class that marks buffers. They convert to spans by themselves, so the constructors for ranges leave them out.
struct any_buffer {};

template <class T>
CUGUARD_DETAIL_INLINE T* raw_pointer(T* pointer) noexcept {
  return pointer;
}

CUGUARD_DETAIL_INLINE decltype(nullptr) raw_pointer(decltype(nullptr)) noexcept { return nullptr; }

// Unwraps a pointer class that has get(), such as thrust::device_ptr.
CUGUARD_DETAIL_ANY_SPACE
template <class Pointer>
CUGUARD_DETAIL_INLINE auto raw_pointer(const Pointer& pointer) noexcept -> decltype(pointer.get()) {
  return pointer.get();
}

template <class Range>
using data_of = decltype(std::declval<Range&>().data());

template <class Pointer>
using pointee_of = std::remove_pointer_t<decltype(detail::raw_pointer(std::declval<Pointer>()))>;

template <class Range>
using element_of = pointee_of<data_of<Range>>;

// Whether elements of type `From` can be viewed as `To`, which may only add const or volatile.
template <class From, class To>
constexpr bool views_as = std::is_convertible_v<From (*)[], To (*)[]>;

// std::span and cuda::std::span, which own nothing and so may be temporaries.
template <class Range, class = void>
constexpr bool is_non_owning = false;
template <class Range>
constexpr bool is_non_owning<Range, std::void_t<typename Range::element_type, decltype(Range::extent)>> = true;

// Whether CCCL would pass a container to a kernel, as it does a cuda::buffer whose memory the device can access.
template <class Range, class = void>
constexpr bool is_cccl_argument = false;
template <class Range>
constexpr bool is_cccl_argument<Range, decltype(void(transform_launch_argument(std::declval<Range&>().stream(),
                                                                               std::declval<Range&>())))> = true;

// Any other container whose data() is a plain pointer is probably in host memory, so its conversion to a span is
// explicit. That keeps it from being passed to a kernel by accident.
template <class Range, class Pointer>
constexpr bool converts_implicitly = is_non_owning<Range> || is_cccl_argument<Range> || !std::is_pointer_v<Pointer>;

// The constraints of the views' constructors. They are classes for the reason given at integer_test, in integer.hpp.
// `Range` is the type that a forwarding reference deduces.
template <class Range, class T, class Implicit, class = void>
struct if_range_of {};
template <class Range, class T, class Implicit>
struct if_range_of<Range, T, Implicit, std::void_t<element_of<Range>, decltype(std::declval<Range&>().size())>>
    : std::enable_if<!is_view<std::decay_t<Range>> && !std::is_base_of_v<any_buffer, std::decay_t<Range>> &&
                         views_as<element_of<Range>, T> &&
                         converts_implicitly<std::decay_t<Range>, data_of<Range>> == Implicit::value &&
                         (std::is_lvalue_reference_v<Range> || is_non_owning<std::decay_t<Range>>),
                     int> {};

template <class From, class To>
struct if_views_as : std::enable_if<views_as<From, To>, int> {};

template <class Pointer, class T, class = void>
struct if_pointer_to {};
template <class Pointer, class T>
struct if_pointer_to<Pointer, T, std::void_t<pointee_of<Pointer>>>
    : std::enable_if<views_as<pointee_of<Pointer>, T> || std::is_null_pointer_v<std::decay_t<Pointer>>, int> {};

// The largest valid size for a view of `Pointer`: the length of a C array, or else as many T as any memory could hold.
template <class T, class Pointer, class Plain = std::remove_reference_t<Pointer>>
constexpr std::size_t max_elements =
    std::extent_v<Plain> != 0 ? std::extent_v<Plain> : (~std::size_t{0} >> 1) / sizeof(T);

}  // namespace detail
CUGUARD_DETAIL_END
