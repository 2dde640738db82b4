// The extents and strides of a strided view, and the arithmetic that checks them.
#pragma once

#include "../../views/pitch.hpp"
#include "view_sources.hpp"

CUGUARD_DETAIL_BEGIN
namespace detail {

// Repeats `Type` for each axis of a pack. A function that takes one parameter for each axis in this way need not be a
// template, so it learns its caller's line: see located_index.
template <class Type, std::size_t Axis>
struct for_axis {
  using type = Type;
};

// A braced list of exactly `Rank` integers, each of any type, and the line on which it is written.
template <std::size_t Rank, class = std::make_index_sequence<Rank>>
struct axis_list;
template <std::size_t Rank, std::size_t... Axes>
struct axis_list<Rank, std::index_sequence<Axes...>> {
  CUGUARD_DETAIL_INLINE axis_list(typename for_axis<located_index, Axes>::type... given) noexcept : each{given...} {}

  CUGUARD_DETAIL_INLINE static axis_list of(const long long (&values)[Rank], const call_site& at) noexcept {
    return {located_index(values[Axes], at.file, at.line, at.function)...};
  }

  located_index each[Rank];
};

template <std::size_t Rank>
struct strided_shape {
  std::size_t extents[Rank] = {};
  std::ptrdiff_t strides[Rank] = {};
};

// The strides of a dense row-major array. They wrap around only for extents that guard_shape refuses.
template <std::size_t Rank, class Axes>
CUGUARD_DETAIL_INLINE axis_list<Rank, Axes> dense_strides(axis_list<Rank, Axes> extents) noexcept {
  unsigned long long stride = 1;
  CUGUARD_DETAIL_UNROLL
  for (std::size_t done = 0; done < Rank; ++done) {
    integer& value = extents.each[Rank - 1 - done].value;
    const unsigned long long extent = value.bits;
    value = stride;
    if (extent != 0) stride *= extent;
  }
  return extents;
}

// Checks that a shape fits in `available` elements, and that no count or offset within it can overflow. If so, it fills
// in `shape`, and sets `below` to the number of elements that negative strides reach below the first element.
template <class T, guard_mode Mode, std::size_t Rank, class Axes>
CUGUARD_DETAIL_GUARDED bool guard_shape(guard_token token, const axis_list<Rank, Axes>& extents,
                                        const axis_list<Rank, Axes>& strides, std::size_t available,
                                        strided_shape<Rank>& shape, std::size_t& below) {
  const call_site& at = extents.each[0].at;
  unsigned long long count = 1, needed = 1, backwards = 0;
  bool is_empty = false;
  CUGUARD_DETAIL_UNROLL
  for (std::size_t i = 0; i < Rank; ++i) {
    const integer extent = extents.each[i].value, stride = strides.each[i].value;
    if (!guard<Mode>(extent.bits >> 63 == 0, token, violation_kind::bad_view, numbered_axis(i), at,
                     "extent {extent} must be from 0 to {limit}", extent, too_large >> 1)) {
      return false;
    }
    is_empty |= extent.bits == 0;
    count = multiply_add(count, extent.bits, 0);
    needed = multiply_add(extent.bits - 1, stride.magnitude(), needed);
    if (stride.negative()) backwards += (extent.bits - 1) * stride.magnitude();
  }
  const bool is_possible = count != too_large && needed <= max_elements<T, T*>;
  if (!guard<Mode>(is_empty || is_possible, token, violation_kind::bad_view, axis::none, at,
                   "the extents and strides are too large for any memory") ||
      !guard<Mode>(is_empty || needed <= available, token, violation_kind::bad_view, axis::none, at,
                   "the extents and strides need {needed} elements, and there are {size}", needed, available)) {
    return false;
  }
  CUGUARD_DETAIL_UNROLL
  for (std::size_t i = 0; i < Rank; ++i) {
    shape.extents[i] = extents.each[i].value.bits;
    shape.strides[i] = static_cast<std::ptrdiff_t>(strides.each[i].value.bits);
  }
  below = is_empty ? 0 : backwards;
  return true;
}

}  // namespace detail
CUGUARD_DETAIL_END
