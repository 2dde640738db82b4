#pragma once

#include "../detail/views/strided_base.hpp"
#include "../detail/views/tensor_sources.hpp"
#include "as_mdspan.hpp"
#include "located_index.hpp"
#include "span3d.hpp"

CUGUARD_DETAIL_BEGIN
namespace detail {

// Constraints of the constructors below. They are classes for the reason given at integer_test, in integer.hpp.
template <class From, class To, bool HasRank>
struct if_views_with_rank : std::enable_if<HasRank && views_as<From, To>, int> {};
template <class Range, class Span, std::size_t Rank>
struct if_one_axis : std::enable_if<Rank == 1 && std::is_convertible_v<Range, Span>, int> {};

}  // namespace detail

/// A guarded view of one to eight axes with any strides, counted in elements. A stride may be zero or negative, so it
/// can view a tensor that is permuted, sliced, broadcast or reversed. Each index is checked against its own axis, which
/// a report names by its number, from 0. `Mode` is as for span.
///
///   cuguard::strided<float, 2> x(buffer, {rows, columns}, {1, rows});  // column-major, on the host
///   if (x.contains(row, column)) x(row, column) = 0;                   // in a kernel
///
/// operator(), contains, size and empty are in detail/views/strided_base.hpp.
template <class T, std::size_t Rank, guard_mode Mode>
class strided : public detail::strided_base<T, Mode, std::make_index_sequence<Rank>> {
  static_assert(Rank >= 1 && Rank <= detail::numbered_axis_count, "a strided view has from one to eight axes");
  using list = detail::axis_list<Rank>;

 public:
  using element_type = T;
  using value_type = std::remove_cv_t<T>;
  static constexpr guard_mode mode = Mode;

  /// An empty view.
  strided() = default;

  /// Views a buffer, or anything else that converts to a span. `extents` and `strides` are braced lists of `Rank`
  /// integers of any types. The view starts as low in `elements` as it can, so ({n}, {-1}) reverses the first n. It
  /// fails the guard if an extent is negative, or if the shape does not fit in `elements`.
  CUGUARD_DETAIL_GUARDED strided(span<T, Mode> elements, const list& extents, const list& strides) {
    token_ = detail::view_access::token(elements);
    std::size_t below = 0;
    detail::guard_shape<T, Mode>(token_, extents, strides, elements.size(), shape_, below);
    data_ = elements.data() + below;
  }

  /// Views the memory at a plain pointer or a Thrust pointer, whose size is not known. It points to the element whose
  /// indices are all 0, so a negative stride reaches below it. A C array is treated as a span.
  template <class Pointer, typename detail::if_pointer_to<Pointer, T>::type = 0, class = detail::policy>
  CUGUARD_DETAIL_INLINE strided(Pointer&& data, const list& extents, const list& strides) {
    token_ = detail::new_view_token();
    std::size_t below = 0;
    detail::guard_shape<T, Mode>(token_, extents, strides, detail::max_elements<T, Pointer>, shape_, below);
    data_ = detail::raw_pointer(data);
    if constexpr (std::is_array_v<std::remove_reference_t<Pointer>>) data_ += below;
  }

  /// Without strides, the elements are dense and in row-major order.
  CUGUARD_DETAIL_GUARDED strided(span<T, Mode> elements, const list& extents)
      : strided(elements, extents, detail::dense_strides(extents)) {}

  template <class Pointer, typename detail::if_pointer_to<Pointer, T>::type = 0, class = detail::policy>
  CUGUARD_DETAIL_INLINE strided(Pointer&& data, const list& extents)
      : strided(data, extents, detail::dense_strides(extents)) {}

  /// A view converts to one of const elements, and to any other mode.
  template <class Other, guard_mode OtherMode, typename detail::if_views_as<Other, T>::type = 0>
  CUGUARD_DETAIL_INLINE strided(const strided<Other, Rank, OtherMode>& other) noexcept
      : strided(detail::unchecked(), other.data_, other.shape_, other.token_) {}

  /// A view of one axis converts from a span, a buffer, or anything else that converts to a span.
  CUGUARD_DETAIL_ANY_SPACE
  template <class Range, typename detail::if_one_axis<Range, span<T, Mode>, Rank>::type = 0>
  CUGUARD_DETAIL_INLINE strided(Range&& range) noexcept {
    const span<T, Mode> elements = static_cast<Range&&>(range);
    *this = {detail::unchecked(), elements.data(), {{elements.size()}, {1}}, detail::view_access::token(elements)};
  }

  /// Converts from a span2d or a span3d. It fails the guard if a pitch is not a whole number of elements.
  template <class Other, guard_mode OtherMode, typename detail::if_views_with_rank<Other, T, Rank == 2>::type = 0,
            class = detail::policy>
  CUGUARD_DETAIL_INLINE strided(const span2d<Other, OtherMode>& other,
                                detail::call_site at = {__builtin_FILE(), __builtin_LINE(), __builtin_FUNCTION()})
      : strided(detail::unchecked(), other.data(), {}, detail::view_access::token(other)) {
    if (!guard_pitch(other.pitch_bytes(), at)) return;
    shape_ = {{other.rows(), other.columns()}, {in_elements(other.pitch_bytes()), 1}};
  }

  template <class Other, guard_mode OtherMode, typename detail::if_views_with_rank<Other, T, Rank == 3>::type = 0,
            class = detail::policy>
  CUGUARD_DETAIL_INLINE strided(const span3d<Other, OtherMode>& other,
                                detail::call_site at = {__builtin_FILE(), __builtin_LINE(), __builtin_FUNCTION()})
      : strided(detail::unchecked(), other.data(), {}, detail::view_access::token(other)) {
    if (!guard_pitch(other.pitch_bytes(), at) || !guard_pitch(other.plane_pitch_bytes(), at)) return;
    shape_ = {{other.planes(), other.rows(), other.columns()},
              {in_elements(other.plane_pitch_bytes()), in_elements(other.pitch_bytes()), 1}};
  }

  /// Converts from a std::mdspan or a cuda::std::mdspan whose layout has strides, as layout_right, layout_left and
  /// layout_stride have.
  template <class Mdspan, typename detail::if_mdspan<Mdspan, T, Rank>::type = 0, class = detail::policy>
  CUGUARD_DETAIL_INLINE strided(const Mdspan& other,
                                detail::call_site at = {__builtin_FILE(), __builtin_LINE(), __builtin_FUNCTION()})
      : strided(from(detail::read_mdspan<T>(other, std::make_index_sequence<Rank>()), at)) {}

#ifndef __CUDACC_RTC__
  /// Views a DLTensor or an at::Tensor, on the host. Even with guards off, it throws unless the tensor has `Rank` axes
  /// and holds T, in CUDA's memory or the host's. This is explicit because a kernel may not be able to access the
  /// latter.
  template <class Tensor, typename detail::if_tensor<Tensor>::type = 0, class = detail::policy>
  explicit strided(const Tensor& tensor,
                   detail::call_site at = {__builtin_FILE(), __builtin_LINE(), __builtin_FUNCTION()})
      : strided(from(detail::read_tensor<T, Rank>(tensor, at), at)) {}
#endif

  /// The element at `index`, in a view of one axis.
  CUGUARD_DETAIL_GUARDED T& operator[](detail::located_index index) const {
    static_assert(Rank == 1, "index a strided view of several axes as x(i, j), or take x.select(axis, index)");
    return (*this)(index);
  }

  /// The number of axes.
  CUGUARD_DETAIL_HOST_DEVICE static constexpr std::size_t rank() noexcept { return Rank; }

  /// The length of an axis, and the signed distance in elements between neighbours along it. An axis that the view
  /// does not have fails the guard, here and below.
  CUGUARD_DETAIL_GUARDED std::size_t extent(detail::located_index axis) const {
    return guard_axis(axis) ? shape_.extents[axis.value.bits] : 0;
  }
  CUGUARD_DETAIL_GUARDED std::ptrdiff_t stride(detail::located_index axis) const {
    return guard_axis(axis) ? shape_.strides[axis.value.bits] : 0;
  }

  /// The stride of axis 0 in bytes, like that of a span2d.
  CUGUARD_DETAIL_INLINE std::ptrdiff_t pitch_bytes() const noexcept {
    return static_cast<std::ptrdiff_t>(this->offset(0, sizeof(T)));
  }

  /// A view of one axis fewer, in which `axis` is fixed at `index`. The later axes' numbers go down by one. An index
  /// out of range fails the guard.
  CUGUARD_DETAIL_GUARDED strided<T, Rank - 1, Mode> select(detail::located_index axis,
                                                           detail::located_index index) const {
    strided<T, Rank - 1, Mode> rest(detail::unchecked(), data_, {}, token_);
    const std::size_t along = axis.value.bits;
    if (!guard_axis(axis) ||
        !detail::guard_index<Mode>(token_, detail::numbered_axis(along), index, shape_.extents[along])) {
      return rest;
    }
    rest.data_ = this->moved(this->offset(along, index.value));
    CUGUARD_DETAIL_UNROLL
    for (std::size_t i = 0; i + 1 < Rank; ++i) {
      rest.shape_.extents[i] = i < along ? shape_.extents[i] : shape_.extents[i + 1];
      rest.shape_.strides[i] = i < along ? shape_.strides[i] : shape_.strides[i + 1];
    }
    return rest;
  }

  /// A view of the same elements whose axis i is this view's axis order[i], as in x.permute({0, 2, 1, 3}). It fails the
  /// guard unless `order` names each axis once.
  CUGUARD_DETAIL_GUARDED strided permute(const list& order) const {
    strided result = *this;
    unsigned named = 0;
    CUGUARD_DETAIL_UNROLL
    for (std::size_t i = 0; i < Rank; ++i) {
      const detail::located_index& axis = order.each[i];
      if (!guard_axis(axis) ||
          !guard_view((named >> axis.value.bits & 1) == 0, axis.at, "axis {axis} is named twice", axis.value)) {
        return emptied();
      }
      named |= 1u << axis.value.bits;
      result.copy_axis(i, *this, axis.value.bits);
    }
    return result;
  }

  /// A view of the same elements with two axes exchanged.
  CUGUARD_DETAIL_GUARDED strided transpose(detail::located_index one, detail::located_index other) const {
    if (!guard_axis(one) || !guard_axis(other)) return emptied();
    strided result = *this;
    result.copy_axis(one.value.bits, *this, other.value.bits);
    result.copy_axis(other.value.bits, *this, one.value.bits);
    return result;
  }

  /// A view of a box within this view, as in x.subspan({row, column}, {16, 16}). It fails the guard unless the whole
  /// box is in range.
  CUGUARD_DETAIL_GUARDED strided subspan(const list& first, const list& counts) const {
    return part(detail::fit::whole, first, counts);
  }

  /// Like subspan, but the result is cut short at this view's edges. It fails the guard only if a start is negative or
  /// beyond the end of its axis, or if a count is negative.
  CUGUARD_DETAIL_GUARDED strided tile(const list& first, const list& counts) const {
    return part(detail::fit::clipped, first, counts);
  }

  /// Checks a box as subspan does, and returns a plain pointer to its first element, for wmma or cp.async. Whatever
  /// uses the pointer must follow this view's strides. An access through it cannot be skipped, so a failure stops the
  /// kernel even under guard_mode::skip.
  CUGUARD_DETAIL_GUARDED T* address(const list& first, const list& counts) const {
    return strided<T, Rank, detail::never_skipping<Mode>>(*this).subspan(first, counts).data();
  }

  /// Whether the elements are dense and in row-major order. The stride of an axis of one element does not matter.
  CUGUARD_DETAIL_INLINE bool is_contiguous() const noexcept {
    bool is_dense = true;
    CUGUARD_DETAIL_UNROLL
    for (std::size_t i = 0; i < Rank; ++i) is_dense &= has_dense_stride(i);
    return is_dense;
  }

  /// Whether two lists of indices may lead to one element, so that threads which write through this view may race. It
  /// is false for whatever permuting, slicing and reversing make of a dense array. It is true for a broadcast, a
  /// sliding window, and axes that interleave, even in the rare case that those never meet.
  CUGUARD_DETAIL_INLINE bool may_overlap() const noexcept {
    bool overlaps = false;
    CUGUARD_DETAIL_UNROLL
    for (std::size_t i = 0; i < Rank; ++i) {
      std::size_t covered = 0;  // by the axes with shorter steps, which one step along this axis must clear
      CUGUARD_DETAIL_UNROLL
      for (std::size_t j = 0; j < Rank; ++j) {
        if (j != i && step(j) <= step(i)) covered += (shape_.extents[j] - 1) * step(j);
      }
      overlaps |= shape_.extents[i] > 1 && step(i) <= covered;
    }
    return overlaps && !this->empty();
  }

  /// The same elements as a span, which is cheaper to index. It fails the guard unless is_contiguous().
  CUGUARD_DETAIL_GUARDED span<T, Mode> as_span(detail::call_site at = {__builtin_FILE(), __builtin_LINE(),
                                                                       __builtin_FUNCTION()}) const {
    bool is_dense = true;
    CUGUARD_DETAIL_UNROLL
    for (std::size_t i = 0; i < Rank; ++i) {
      is_dense = is_dense && detail::guard<Mode>(has_dense_stride(i), token_, detail::violation_kind::bad_view,
                                                 detail::numbered_axis(i), at,
                                                 "stride {stride} must be {needed} for the elements to be contiguous",
                                                 shape_.strides[i], dense_stride(i));
    }
    return detail::view_access::make<span<T, Mode>>(data_, is_dense ? this->size() : 0, token_);
  }

  /// A view of the same elements that checks nothing.
  CUGUARD_DETAIL_INLINE strided<T, Rank, guard_mode::off> unguarded() const noexcept { return *this; }

  /// A plain pointer to the element whose indices are all 0. Access through it is not checked.
  CUGUARD_DETAIL_INLINE T* data() const noexcept { return data_; }

 private:
  template <class, std::size_t, guard_mode>
  friend class strided;
  friend struct detail::view_access;

  using base = detail::strided_base<T, Mode, std::make_index_sequence<Rank>>;
  using base::data_;
  using base::shape_;
  using base::token_;

  CUGUARD_DETAIL_INLINE strided(detail::unchecked, T* data, const detail::strided_shape<Rank>& shape,
                                detail::guard_token token) noexcept {
    data_ = data;
    shape_ = shape;
    token_ = token;
  }

  CUGUARD_DETAIL_GUARDED static strided from(const detail::foreign_view<T, Rank>& other, const detail::call_site& at) {
    return {other.data, list::of(other.extents, at), list::of(other.strides, at)};
  }

  CUGUARD_DETAIL_GUARDED strided part(detail::fit wanted, const list& first, const list& counts) const {
    strided box = *this;
    std::size_t start = 0;
    CUGUARD_DETAIL_UNROLL
    for (std::size_t i = 0; i < Rank; ++i) {
      detail::integer count = counts.each[i].value;
      if (!detail::guard_range<Mode>(token_, detail::numbered_axis(i), wanted, first.each[i], count,
                                     shape_.extents[i])) {
        return emptied();
      }
      box.shape_.extents[i] = count.bits;
      start += this->offset(i, first.each[i].value);
    }
    box.data_ = this->moved(start);
    return box;
  }

  template <class... Values, class = detail::policy>
  CUGUARD_DETAIL_INLINE bool guard_view(bool condition, const detail::call_site& at, const char* message,
                                        const Values&... values) const {
    return detail::guard<Mode>(condition, token_, detail::violation_kind::bad_view, detail::axis::none, at, message,
                               values...);
  }

  CUGUARD_DETAIL_GUARDED bool guard_axis(const detail::located_index& axis) const {
    return guard_view(axis.value.bits < Rank, axis.at, "axis {axis} must be from 0 to {limit}", axis.value, Rank - 1);
  }

  CUGUARD_DETAIL_GUARDED bool guard_pitch(std::size_t bytes, const detail::call_site& at) const {
    return guard_view(sizeof(T) == alignof(T) || bytes % sizeof(T) == 0, at,
                      "a pitch of {pitch_bytes} bytes must be a multiple of {element_bytes} to be a stride", bytes,
                      sizeof(T));
  }

  CUGUARD_DETAIL_INLINE static std::ptrdiff_t in_elements(std::size_t bytes) noexcept {
    return static_cast<std::ptrdiff_t>(bytes / sizeof(T));
  }

  CUGUARD_DETAIL_INLINE void copy_axis(std::size_t to, const strided& source, std::size_t from) noexcept {
    shape_.extents[to] = source.shape_.extents[from];
    shape_.strides[to] = source.shape_.strides[from];
  }

  CUGUARD_DETAIL_INLINE std::size_t step(std::size_t along) const noexcept {
    return detail::integer(shape_.strides[along]).magnitude();
  }

  CUGUARD_DETAIL_INLINE std::size_t dense_stride(std::size_t along) const noexcept {
    std::size_t elements = 1;
    CUGUARD_DETAIL_UNROLL
    for (std::size_t i = 0; i < Rank; ++i) elements *= i > along ? shape_.extents[i] : 1;
    return elements;
  }

  CUGUARD_DETAIL_INLINE bool has_dense_stride(std::size_t along) const noexcept {
    return static_cast<std::size_t>(shape_.strides[along]) == dense_stride(along) || shape_.extents[along] == 1 ||
           this->empty();
  }

  CUGUARD_DETAIL_INLINE strided emptied() const noexcept { return {detail::unchecked(), data_, {}, token_}; }
  CUGUARD_DETAIL_INLINE detail::guard_token token() const noexcept { return token_; }
  CUGUARD_DETAIL_INLINE detail::guard_token* token_address() noexcept { return &token_; }
};

CUGUARD_DETAIL_END
