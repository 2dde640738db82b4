#pragma once

#include "span3d.hpp"

CUGUARD_DETAIL_BEGIN

namespace detail {
template <guard_mode Mode, class Item, std::size_t Size>
CUGUARD_DETAIL_GUARDED Item& item_of(Item (&items)[Size], axis along, const located_index& index) {
  return element_if<Mode>(guard_index<Mode>(0, along, index, Size), items, index.value.bits);
}
}  // namespace detail

inline namespace CUGUARD_DETAIL_MODE_NAMESPACE {

/// A guarded T[Size], T[Rows][Columns] or T[Planes][Rows][Columns], for shared, constant or local memory. Like those,
/// it starts uninitialised unless it is given braces. It has the mode of the build.
template <class T, std::size_t... Extents>
struct array {
  static_assert(sizeof...(Extents) >= 1 && sizeof...(Extents) <= 3, "an array has one, two or three extents");
};

template <class T, std::size_t Size>
struct array<T, Size> {
  static constexpr guard_mode mode = CUGUARD_DETAIL_DEFAULT_MODE;

  CUGUARD_DETAIL_GUARDED T& operator[](detail::located_index index) {
    return detail::item_of<mode>(detail_elements, detail::axis::none, index);
  }
  CUGUARD_DETAIL_GUARDED const T& operator[](detail::located_index index) const {
    return detail::item_of<mode>(detail_elements, detail::axis::none, index);
  }

  CUGUARD_DETAIL_INLINE static constexpr std::size_t size() noexcept { return Size; }
  CUGUARD_DETAIL_INLINE T* data() noexcept { return detail_elements; }
  CUGUARD_DETAIL_INLINE T* begin() noexcept { return detail_elements; }
  CUGUARD_DETAIL_INLINE T* end() noexcept { return detail_elements + Size; }
  CUGUARD_DETAIL_INLINE const T* data() const noexcept { return detail_elements; }
  CUGUARD_DETAIL_INLINE const T* begin() const noexcept { return detail_elements; }
  CUGUARD_DETAIL_INLINE const T* end() const noexcept { return detail_elements + Size; }

  CUGUARD_DETAIL_INLINE span<T> view() noexcept { return span<T>(detail_elements); }
  CUGUARD_DETAIL_INLINE span<const T> view() const noexcept { return span<const T>(detail_elements); }

  T detail_elements[Size];
};

template <class T, std::size_t Rows, std::size_t Columns>
struct array<T, Rows, Columns> {
  static constexpr guard_mode mode = CUGUARD_DETAIL_DEFAULT_MODE;

  CUGUARD_DETAIL_GUARDED T& operator()(detail::located_index row, detail::located_index column) {
    return detail::item_of<mode>(detail::item_of<mode>(detail_elements, detail::axis::row, row), detail::axis::column,
                                 column);
  }
  CUGUARD_DETAIL_GUARDED const T& operator()(detail::located_index row, detail::located_index column) const {
    return detail::item_of<mode>(detail::item_of<mode>(detail_elements, detail::axis::row, row), detail::axis::column,
                                 column);
  }

  CUGUARD_DETAIL_INLINE span2d<T> view() noexcept { return span2d<T>(detail_elements); }
  CUGUARD_DETAIL_INLINE span2d<const T> view() const noexcept { return span2d<const T>(detail_elements); }

  T detail_elements[Rows][Columns];
};

template <class T, std::size_t Planes, std::size_t Rows, std::size_t Columns>
struct array<T, Planes, Rows, Columns> {
  static constexpr guard_mode mode = CUGUARD_DETAIL_DEFAULT_MODE;

  CUGUARD_DETAIL_GUARDED T& operator()(detail::located_index plane, detail::located_index row,
                                       detail::located_index column) {
    return view()(plane, row, column);
  }
  CUGUARD_DETAIL_GUARDED const T& operator()(detail::located_index plane, detail::located_index row,
                                             detail::located_index column) const {
    return view()(plane, row, column);
  }

  CUGUARD_DETAIL_INLINE span3d<T> view() noexcept { return span3d<T>(detail_elements); }
  CUGUARD_DETAIL_INLINE span3d<const T> view() const noexcept { return span3d<const T>(detail_elements); }

  T detail_elements[Planes][Rows][Columns];
};

}  // namespace CUGUARD_DETAIL_MODE_NAMESPACE

CUGUARD_DETAIL_END
