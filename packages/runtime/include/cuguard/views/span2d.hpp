#pragma once

#include "../detail/views/mdspan_sources.hpp"
#include "pitch.hpp"
#include "span.hpp"

CUGUARD_DETAIL_BEGIN

namespace detail {
// A tag for the private constructors that store a view's fields without checking them.
struct unchecked {};
}  // namespace detail

/// A guarded view of a row-major matrix, whose rows may have gaps between them. Each index is checked against its own
/// axis, so a wrong column is caught even where it would land in the next row. `Mode` is as for span.
///
///   cuguard::span2d<float> matrix(buffer, rows, columns);  // on the host
///   if (matrix.contains(y, x)) matrix(y, x) = 0;           // in a kernel
template <class T, guard_mode Mode>
class span2d {
 public:
  using element_type = T;
  using value_type = std::remove_cv_t<T>;
  static constexpr guard_mode mode = Mode;

  /// An empty view.
  span2d() = default;

  /// Views a buffer, or anything else that converts to a span, as `rows` rows of `columns` elements. `pitch` is
  /// pitch_bytes(n) or pitch_elements(n); by default the rows have no gaps. It fails the guard if the shape does not
  /// fit in `elements`, or if the pitch is less than a row or is not aligned for T.
  CUGUARD_DETAIL_GUARDED span2d(span<T, Mode> elements, detail::located_index rows, detail::integer columns,
                                detail::pitch pitch = {})
      : first_(elements.data_, 0, elements.token_) {
    const unsigned long long each = detail::row_bytes<T>(columns);
    const detail::spacing all = detail::space<T>(rows.value, each, pitch, each);
    if (detail::guard<Mode>(all.spanned <= elements.size_bytes(), token(), detail::violation_kind::bad_view,
                            detail::axis::none, rows.at,
                            "{rows} rows of {columns} columns do not fit in {size} elements", rows.value, columns,
                            elements.size()) &&
        detail::guard_pitch<T, Mode>(token(), rows.at, all)) {
      first_.size_ = columns.bits;
      rows_ = rows.value.bits;
      pitch_ = all.pitch;
    }
  }

  /// Views the memory at a plain pointer, a Thrust pointer or a C array. The checks are the same, except that the size
  /// of the memory is known only for a C array.
  template <class Pointer, typename detail::if_pointer_to<Pointer, T>::type = 0, class = detail::policy>
  CUGUARD_DETAIL_INLINE span2d(Pointer&& data, detail::located_index rows, detail::integer columns,
                               detail::pitch pitch = {})
      : span2d(span<T, Mode>(detail::raw_pointer(data), detail::max_elements<T, Pointer>, detail::new_view_token()),
               rows, columns, pitch) {}

  /// Views a whole two-dimensional C array.
  template <std::size_t Rows, std::size_t Columns>
  CUGUARD_DETAIL_INLINE explicit span2d(T (&elements)[Rows][Columns]) noexcept
      : first_(elements[0]), rows_(Rows), pitch_(sizeof elements[0]) {}

  /// Converts from a row-major std::mdspan or cuda::std::mdspan. One with layout_left does not compile, and one with
  /// layout_stride fails the guard unless its strides are those of a span2d. A strided view takes any of them.
  template <class Mdspan, typename detail::if_mdspan<Mdspan, T, 2>::type = 0, class = detail::policy>
  CUGUARD_DETAIL_INLINE span2d(const Mdspan& other,
                               detail::call_site at = {__builtin_FILE(), __builtin_LINE(), __builtin_FUNCTION()})
      : span2d(detail::row_major_view<span2d, 2>(other, at)) {}

  /// A view converts to one of const elements, and to any other mode.
  template <class Other, guard_mode OtherMode, typename detail::if_views_as<Other, T>::type = 0>
  CUGUARD_DETAIL_INLINE span2d(const span2d<Other, OtherMode>& other) noexcept
      : first_(other.first_), rows_(other.rows_), pitch_(other.pitch_) {}

  /// The element at `row` and `column`. An index outside its own axis fails the guard.
  CUGUARD_DETAIL_GUARDED T& operator()(detail::located_index row, detail::located_index column) const {
    const bool in_range = detail::guard_index<Mode>(token(), detail::axis::row, row, rows_) &&
                          detail::guard_index<Mode>(token(), detail::axis::column, column, columns());
    return detail::element_or_dummy<Mode>(in_range, start_of(row.value.bits), column.value.bits);
  }

  /// A view of one row. An index out of range fails the guard.
  CUGUARD_DETAIL_GUARDED span<T, Mode> row(detail::located_index index) const {
    if (!detail::guard_index<Mode>(token(), detail::axis::row, index, rows_)) return {data(), 0, token()};
    return {start_of(index.value.bits), columns(), token()};
  }

  /// A view of a rectangle within this view. It fails the guard unless the whole rectangle is in range.
  CUGUARD_DETAIL_GUARDED span2d subspan(detail::located_index first_row, detail::located_index first_column,
                                        detail::integer row_count, detail::integer column_count) const {
    return part(detail::fit::whole, first_row, first_column, row_count, column_count);
  }

  /// Like subspan, but the result is cut short at this view's edges. It fails the guard only if a start is negative or
  /// beyond the end of its axis, or if a count is negative.
  CUGUARD_DETAIL_GUARDED span2d tile(detail::located_index first_row, detail::located_index first_column,
                                     detail::integer row_count, detail::integer column_count) const {
    return part(detail::fit::clipped, first_row, first_column, row_count, column_count);
  }

  /// Checks a rectangle as subspan does, and returns a plain pointer to its first element, as span's address does.
  /// Whatever uses the pointer, such as wmma, must follow this view's pitch.
  CUGUARD_DETAIL_GUARDED T* address(detail::located_index first_row, detail::located_index first_column,
                                    detail::integer row_count, detail::integer column_count) const {
    const span2d<T, detail::never_skipping<Mode>> stopping = *this;
    return stopping.subspan(first_row, first_column, row_count, column_count).data();
  }

  /// Whether both indices are in range. The compiler drops the guards on indices that have passed this test.
  CUGUARD_DETAIL_INLINE bool contains(detail::integer row, detail::integer column) const noexcept {
    return row.bits < rows_ && column.bits < columns();
  }

  /// The shape. pitch_bytes() is the distance between the starts of two rows. size() counts elements, without the gaps.
  CUGUARD_DETAIL_INLINE std::size_t rows() const noexcept { return rows_; }
  CUGUARD_DETAIL_INLINE std::size_t columns() const noexcept { return first_.size_; }
  CUGUARD_DETAIL_INLINE std::size_t pitch_bytes() const noexcept { return pitch_; }
  CUGUARD_DETAIL_INLINE std::size_t size() const noexcept { return rows_ * columns(); }
  CUGUARD_DETAIL_INLINE bool empty() const noexcept { return rows_ == 0 || columns() == 0; }

  /// A view of the same elements that checks nothing.
  CUGUARD_DETAIL_INLINE span2d<T, guard_mode::off> unguarded() const noexcept { return *this; }

  /// A plain pointer to the first element. Access through it is not checked.
  CUGUARD_DETAIL_INLINE T* data() const noexcept { return first_.data_; }

 private:
  template <class, guard_mode>
  friend class span2d;
  template <class, guard_mode>
  friend class span3d;
  friend struct detail::view_access;

  CUGUARD_DETAIL_INLINE span2d(detail::unchecked, span<T, Mode> first, std::size_t rows, std::size_t pitch) noexcept
      : first_(first), rows_(rows), pitch_(pitch) {}

  CUGUARD_DETAIL_GUARDED span2d part(detail::fit wanted, const detail::located_index& first_row,
                                     const detail::located_index& first_column, detail::integer row_count,
                                     detail::integer column_count) const {
    if (!detail::guard_range<Mode>(token(), detail::axis::row, wanted, first_row, row_count, rows_)) return emptied();
    const span<T, Mode> whole{start_of(first_row.value.bits), columns(), token()};
    return {detail::unchecked(), whole.part(detail::axis::column, wanted, first_column, column_count), row_count.bits,
            pitch_};
  }

  CUGUARD_DETAIL_INLINE T* start_of(std::size_t row) const noexcept { return detail::add_bytes(data(), row * pitch_); }
  CUGUARD_DETAIL_INLINE span2d emptied() const noexcept { return {detail::unchecked(), {data(), 0, token()}, 0, 0}; }
  CUGUARD_DETAIL_INLINE detail::guard_token token() const noexcept { return first_.token(); }
  CUGUARD_DETAIL_INLINE detail::guard_token* token_address() noexcept { return first_.token_address(); }

  span<T, Mode> first_;  // the first row
  std::size_t rows_ = 0;
  std::size_t pitch_ = 0;
};

/// The element type is deduced from the pointer or the container, as in cuguard::span2d(buffer, rows, columns).
template <class Pointer>
span2d(Pointer&&, detail::located_index, detail::integer, detail::pitch = {}) -> span2d<detail::pointee_of<Pointer>>;
template <class Range>
span2d(Range&&, detail::located_index, detail::integer, detail::pitch = {}) -> span2d<detail::element_of<Range>>;

CUGUARD_DETAIL_END
