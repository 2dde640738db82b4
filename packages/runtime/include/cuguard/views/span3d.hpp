#pragma once

#include "span2d.hpp"

CUGUARD_DETAIL_BEGIN

/// A guarded view of a three-dimensional array: planes, each made of contiguous rows. Each index is checked against its
/// own axis. `Mode` is as for span.
///
///   cuguard::span3d<float> volume(buffer, planes, rows, columns);  // on the host
///   if (volume.contains(z, y, x)) volume(z, y, x) = 0;             // in a kernel
template <class T, guard_mode Mode>
class span3d {
 public:
  using element_type = T;
  using value_type = std::remove_cv_t<T>;
  static constexpr guard_mode mode = Mode;

  /// An empty view.
  span3d() = default;

  /// Views a buffer, or anything else that converts to a span, with the given shape. Each pitch is pitch_bytes(n) or
  /// pitch_elements(n); by default there are no gaps. It fails the guard if the shape does not fit in `elements`, or if
  /// a pitch makes rows or planes overlap or is not aligned for T.
  CUGUARD_DETAIL_GUARDED span3d(span<T, Mode> elements, detail::located_index planes, detail::integer rows,
                                detail::integer columns, detail::pitch row_pitch = {}, detail::pitch plane_pitch = {})
      : first_(detail::unchecked(), {elements.data_, 0, elements.token_}, 0, 0) {
    const unsigned long long each = detail::row_bytes<T>(columns);
    const detail::spacing in_plane = detail::space<T>(rows, each, row_pitch, each);
    const detail::spacing all = detail::space<T>(planes.value, in_plane.spanned, plane_pitch,
                                                 detail::multiply_add(rows.bits, in_plane.pitch, 0));
    if (detail::guard<Mode>(all.spanned <= elements.size_bytes(), token(), detail::violation_kind::bad_view,
                            detail::axis::none, planes.at,
                            "{planes} planes of {rows} rows of {columns} columns do not fit in {size} elements",
                            planes.value, rows, columns, elements.size()) &&
        detail::guard_pitch<T, Mode>(token(), planes.at, in_plane) &&
        detail::guard_pitch<T, Mode>(token(), planes.at, all)) {
      first_ = {detail::unchecked(), {data(), columns.bits, token()}, rows.bits, in_plane.pitch};
      planes_ = planes.value.bits;
      pitch_ = all.pitch;
    }
  }

  /// Views the memory at a plain pointer, a Thrust pointer or a C array. The checks are the same, except that the size
  /// of the memory is known only for a C array.
  template <class Pointer, typename detail::if_pointer_to<Pointer, T>::type = 0, class = detail::policy>
  CUGUARD_DETAIL_INLINE span3d(Pointer&& data, detail::located_index planes, detail::integer rows,
                               detail::integer columns, detail::pitch row_pitch = {}, detail::pitch plane_pitch = {})
      : span3d(span<T, Mode>(detail::raw_pointer(data), detail::max_elements<T, Pointer>, detail::new_view_token()),
               planes, rows, columns, row_pitch, plane_pitch) {}

  /// Views a whole three-dimensional C array.
  template <std::size_t Planes, std::size_t Rows, std::size_t Columns>
  CUGUARD_DETAIL_INLINE explicit span3d(T (&elements)[Planes][Rows][Columns]) noexcept
      : first_(elements[0]), planes_(Planes), pitch_(sizeof elements[0]) {}

  /// Converts from a row-major std::mdspan or cuda::std::mdspan. One with layout_left does not compile, and one with
  /// layout_stride fails the guard unless its strides are those of a span3d. A strided view takes any of them.
  template <class Mdspan, typename detail::if_mdspan<Mdspan, T, 3>::type = 0, class = detail::policy>
  CUGUARD_DETAIL_INLINE span3d(const Mdspan& other,
                               detail::call_site at = {__builtin_FILE(), __builtin_LINE(), __builtin_FUNCTION()})
      : span3d(detail::row_major_view<span3d, 3>(other, at)) {}

  /// A view converts to one of const elements, and to any other mode.
  template <class Other, guard_mode OtherMode, typename detail::if_views_as<Other, T>::type = 0>
  CUGUARD_DETAIL_INLINE span3d(const span3d<Other, OtherMode>& other) noexcept
      : first_(other.first_), planes_(other.planes_), pitch_(other.pitch_) {}

  /// The element at `plane_index`, `row` and `column`. An index outside its own axis fails the guard.
  CUGUARD_DETAIL_GUARDED T& operator()(detail::located_index plane_index, detail::located_index row,
                                       detail::located_index column) const {
    return plane(plane_index)(row, column);
  }

  /// A view of one plane. An index out of range fails the guard.
  CUGUARD_DETAIL_GUARDED span2d<T, Mode> plane(detail::located_index index) const {
    if (!detail::guard_index<Mode>(token(), detail::axis::plane, index, planes_)) return first_.emptied();
    return plane_at(index.value.bits);
  }

  /// A view of a box within this view. It fails the guard unless the whole box is in range.
  CUGUARD_DETAIL_GUARDED span3d subspan(detail::located_index first_plane, detail::located_index first_row,
                                        detail::located_index first_column, detail::integer plane_count,
                                        detail::integer row_count, detail::integer column_count) const {
    return part(detail::fit::whole, first_plane, first_row, first_column, plane_count, row_count, column_count);
  }

  /// Like subspan, but the result is cut short at this view's edges. It fails the guard only if a start is negative or
  /// beyond the end of its axis, or if a count is negative.
  CUGUARD_DETAIL_GUARDED span3d tile(detail::located_index first_plane, detail::located_index first_row,
                                     detail::located_index first_column, detail::integer plane_count,
                                     detail::integer row_count, detail::integer column_count) const {
    return part(detail::fit::clipped, first_plane, first_row, first_column, plane_count, row_count, column_count);
  }

  /// Whether all three indices are in range. The compiler drops the guards on indices that have passed this test.
  CUGUARD_DETAIL_INLINE bool contains(detail::integer plane_index, detail::integer row,
                                      detail::integer column) const noexcept {
    return plane_index.bits < planes_ && first_.contains(row, column);
  }

  /// The shape. pitch_bytes() is the distance between the starts of two rows, and plane_pitch_bytes() between those of
  /// two planes. size() counts elements, without the gaps.
  CUGUARD_DETAIL_INLINE std::size_t planes() const noexcept { return planes_; }
  CUGUARD_DETAIL_INLINE std::size_t rows() const noexcept { return first_.rows(); }
  CUGUARD_DETAIL_INLINE std::size_t columns() const noexcept { return first_.columns(); }
  CUGUARD_DETAIL_INLINE std::size_t pitch_bytes() const noexcept { return first_.pitch_bytes(); }
  CUGUARD_DETAIL_INLINE std::size_t plane_pitch_bytes() const noexcept { return pitch_; }
  CUGUARD_DETAIL_INLINE std::size_t size() const noexcept { return planes_ * first_.size(); }
  CUGUARD_DETAIL_INLINE bool empty() const noexcept { return planes_ == 0 || first_.empty(); }

  /// A view of the same elements that checks nothing.
  CUGUARD_DETAIL_INLINE span3d<T, guard_mode::off> unguarded() const noexcept { return *this; }

  /// A plain pointer to the first element. Access through it is not checked.
  CUGUARD_DETAIL_INLINE T* data() const noexcept { return first_.data(); }

 private:
  template <class, guard_mode>
  friend class span3d;
  friend struct detail::view_access;

  CUGUARD_DETAIL_INLINE span3d(detail::unchecked, span2d<T, Mode> first, std::size_t planes, std::size_t pitch) noexcept
      : first_(first), planes_(planes), pitch_(pitch) {}

  CUGUARD_DETAIL_GUARDED span3d part(detail::fit wanted, const detail::located_index& first_plane,
                                     const detail::located_index& first_row, const detail::located_index& first_column,
                                     detail::integer plane_count, detail::integer row_count,
                                     detail::integer column_count) const {
    if (!detail::guard_range<Mode>(token(), detail::axis::plane, wanted, first_plane, plane_count, planes_))
      return {detail::unchecked(), first_.emptied(), 0, 0};
    const auto first = plane_at(first_plane.value.bits).part(wanted, first_row, first_column, row_count, column_count);
    return {detail::unchecked(), first, plane_count.bits, pitch_};
  }

  CUGUARD_DETAIL_INLINE span2d<T, Mode> plane_at(std::size_t index) const noexcept {
    return {
        detail::unchecked(), {detail::add_bytes(data(), index * pitch_), columns(), token()}, rows(), pitch_bytes()};
  }

  CUGUARD_DETAIL_INLINE detail::guard_token token() const noexcept { return first_.token(); }
  CUGUARD_DETAIL_INLINE detail::guard_token* token_address() noexcept { return first_.token_address(); }

  span2d<T, Mode> first_;  // the first plane
  std::size_t planes_ = 0;
  std::size_t pitch_ = 0;
};

/// The element type is deduced from the pointer or the container, as it is for span2d.
template <class Pointer>
span3d(Pointer&&, detail::located_index, detail::integer, detail::integer, detail::pitch = {}, detail::pitch = {})
    -> span3d<detail::pointee_of<Pointer>>;
template <class Range>
span3d(Range&&, detail::located_index, detail::integer, detail::integer, detail::pitch = {}, detail::pitch = {})
    -> span3d<detail::element_of<Range>>;

CUGUARD_DETAIL_END
