#pragma once

#include "span3d.hpp"

CUGUARD_DETAIL_BEGIN

namespace detail {
// Indexes one axis of a C array, with a guard.
template <guard_mode Mode, class Item, std::size_t Size>
CUGUARD_DETAIL_GUARDED Item& item_of(Item (&items)[Size], axis along, const located_index& index) {
  return element_or_dummy<Mode>(guard_index<Mode>(0, along, index, Size), items, index.value.bits);
}

// What an array's first subscripts give. If one of them was skipped, `exists` is false, and so the access is skipped
// too.
template <class T, std::size_t Columns, guard_mode Mode>
struct array_row {
  CUGUARD_DETAIL_GUARDED T& operator[](located_index column) const {
    const bool in_range = exists && guard_index<Mode>(0, axis::column, column, Columns);
    return element_or_dummy<Mode>(in_range, elements, column.value.bits);
  }

  T* elements;
  bool exists;
};

template <class T, std::size_t Rows, std::size_t Columns, guard_mode Mode>
struct array_plane {
  CUGUARD_DETAIL_GUARDED array_row<T, Columns, Mode> operator[](located_index row) const {
    const bool in_range = exists && guard_index<Mode>(0, axis::row, row, Rows);
    return {rows[in_range ? row.value.bits : 0], in_range};
  }

  T (*rows)[Columns];
  bool exists;
};

template <guard_mode Mode, class T, std::size_t Planes, std::size_t Rows, std::size_t Columns>
CUGUARD_DETAIL_GUARDED array_plane<T, Rows, Columns, Mode> plane_of(T (&planes)[Planes][Rows][Columns],
                                                                    const located_index& plane) {
  const bool in_range = guard_index<Mode>(0, axis::plane, plane, Planes);
  return {planes[in_range ? plane.value.bits : 0], in_range};
}
}  // namespace detail

inline namespace CUGUARD_DETAIL_MODE_NAMESPACE {

/// A fixed-size array of one, two or three axes that checks each index, for shared, constant or local memory. Like a C
/// array, it starts uninitialised unless it is given braces. It uses the file's guard mode.
///
///   __shared__ cuguard::array<float, 32, 33> tile;
///   tile[threadIdx.y][threadIdx.x] = 0;  // or tile(threadIdx.y, threadIdx.x)
template <class T, std::size_t... Extents>
struct array {
  static_assert(sizeof...(Extents) >= 1 && sizeof...(Extents) <= 3, "an array has one, two or three extents");
};

/// A guarded T[Size].
template <class T, std::size_t Size>
struct array<T, Size> {
  static constexpr guard_mode mode = CUGUARD_DETAIL_DEFAULT_MODE;

  /// The element at `index`. An index out of range fails the guard.
  CUGUARD_DETAIL_GUARDED T& operator[](detail::located_index index) {
    return detail::item_of<mode>(detail_elements, detail::axis::none, index);
  }
  CUGUARD_DETAIL_GUARDED const T& operator[](detail::located_index index) const {
    return detail::item_of<mode>(detail_elements, detail::axis::none, index);
  }

  /// The number of elements, and plain pointers to them. Access through the pointers is not checked.
  CUGUARD_DETAIL_INLINE static constexpr std::size_t size() noexcept { return Size; }
  CUGUARD_DETAIL_INLINE T* data() noexcept { return detail_elements; }
  CUGUARD_DETAIL_INLINE T* begin() noexcept { return detail_elements; }
  CUGUARD_DETAIL_INLINE T* end() noexcept { return detail_elements + Size; }
  CUGUARD_DETAIL_INLINE const T* data() const noexcept { return detail_elements; }
  CUGUARD_DETAIL_INLINE const T* begin() const noexcept { return detail_elements; }
  CUGUARD_DETAIL_INLINE const T* end() const noexcept { return detail_elements + Size; }

  /// Checks the `count` elements from `first` on, and returns a plain pointer to them, as span's address does.
  CUGUARD_DETAIL_GUARDED T* address(detail::located_index first, detail::integer count) {
    return view().address(first, count);
  }
  CUGUARD_DETAIL_GUARDED const T* address(detail::located_index first, detail::integer count) const {
    return view().address(first, count);
  }

  /// A guarded view of every element. For an array in shared or constant memory, call this only in device code.
  CUGUARD_DETAIL_INLINE span<T> view() noexcept { return span<T>(detail_elements); }
  CUGUARD_DETAIL_INLINE span<const T> view() const noexcept { return span<const T>(detail_elements); }

  /// Not for direct use. It is public only so that the array can be initialised with braces.
  T detail_elements[Size];
};

/// A guarded T[Rows][Columns].
template <class T, std::size_t Rows, std::size_t Columns>
struct array<T, Rows, Columns> {
  static constexpr guard_mode mode = CUGUARD_DETAIL_DEFAULT_MODE;

  /// The element at `row` and `column`. An index outside its own axis fails the guard.
  CUGUARD_DETAIL_GUARDED T& operator()(detail::located_index row, detail::located_index column) {
    return detail::item_of<mode>(detail::item_of<mode>(detail_elements, detail::axis::row, row), detail::axis::column,
                                 column);
  }
  CUGUARD_DETAIL_GUARDED const T& operator()(detail::located_index row, detail::located_index column) const {
    return detail::item_of<mode>(detail::item_of<mode>(detail_elements, detail::axis::row, row), detail::axis::column,
                                 column);
  }

  /// The first subscript of [row][column], which is checked as (row, column) is. The result takes only the next one.
  CUGUARD_DETAIL_GUARDED detail::array_row<T, Columns, mode> operator[](detail::located_index row) {
    return detail::array_plane<T, Rows, Columns, mode>{detail_elements, true}[row];
  }
  CUGUARD_DETAIL_GUARDED detail::array_row<const T, Columns, mode> operator[](detail::located_index row) const {
    return detail::array_plane<const T, Rows, Columns, mode>{detail_elements, true}[row];
  }

  /// Checks a rectangle, and returns a plain pointer to its first element, as span2d's address does.
  CUGUARD_DETAIL_GUARDED T* address(detail::located_index row, detail::located_index column, detail::integer rows,
                                    detail::integer columns) {
    return view().address(row, column, rows, columns);
  }
  CUGUARD_DETAIL_GUARDED const T* address(detail::located_index row, detail::located_index column, detail::integer rows,
                                          detail::integer columns) const {
    return view().address(row, column, rows, columns);
  }

  /// A guarded view of every element. For an array in shared or constant memory, call this only in device code.
  CUGUARD_DETAIL_INLINE span2d<T> view() noexcept { return span2d<T>(detail_elements); }
  CUGUARD_DETAIL_INLINE span2d<const T> view() const noexcept { return span2d<const T>(detail_elements); }

  T detail_elements[Rows][Columns];
};

/// A guarded T[Planes][Rows][Columns].
template <class T, std::size_t Planes, std::size_t Rows, std::size_t Columns>
struct array<T, Planes, Rows, Columns> {
  static constexpr guard_mode mode = CUGUARD_DETAIL_DEFAULT_MODE;

  /// The element at `plane`, `row` and `column`. An index outside its own axis fails the guard.
  CUGUARD_DETAIL_GUARDED T& operator()(detail::located_index plane, detail::located_index row,
                                       detail::located_index column) {
    return view()(plane, row, column);
  }
  CUGUARD_DETAIL_GUARDED const T& operator()(detail::located_index plane, detail::located_index row,
                                             detail::located_index column) const {
    return view()(plane, row, column);
  }

  /// The first subscript of [plane][row][column], which is checked as (plane, row, column) is.
  CUGUARD_DETAIL_GUARDED detail::array_plane<T, Rows, Columns, mode> operator[](detail::located_index plane) {
    return detail::plane_of<mode>(detail_elements, plane);
  }
  CUGUARD_DETAIL_GUARDED detail::array_plane<const T, Rows, Columns, mode> operator[](
      detail::located_index plane) const {
    return detail::plane_of<mode>(detail_elements, plane);
  }

  /// A guarded view of every element. For an array in shared or constant memory, call this only in device code.
  CUGUARD_DETAIL_INLINE span3d<T> view() noexcept { return span3d<T>(detail_elements); }
  CUGUARD_DETAIL_INLINE span3d<const T> view() const noexcept { return span3d<const T>(detail_elements); }

  T detail_elements[Planes][Rows][Columns];
};

}  // namespace CUGUARD_DETAIL_MODE_NAMESPACE

CUGUARD_DETAIL_END
