// Reads a std::mdspan or a cuda::std::mdspan. They are detected by their members, and never included.
#pragma once

#include "../../views/pitch.hpp"
#include "view_sources.hpp"

CUGUARD_DETAIL_BEGIN
namespace detail {

// The fields of another library's view. `data` points to the element whose indices are all 0.
template <class T, std::size_t Rank>
struct foreign_view {
  T* data;
  long long extents[Rank];
  long long strides[Rank];
};

// Whether an mdspan's elements are plain objects at regular distances from a pointer. A custom layout or accessor may
// put them elsewhere.
template <class Mdspan, class Element = typename Mdspan::element_type>
constexpr bool is_plain_mdspan =
    Mdspan::mapping_type::is_always_strided() && std::is_same_v<typename Mdspan::reference, Element&> &&
    std::is_convertible_v<typename Mdspan::data_handle_type, Element*>;

// A constraint on a view's constructor. It is a class for the reason given at integer_test, in integer.hpp.
template <class Mdspan, class T, std::size_t Rank, class = void>
struct if_mdspan {};
template <class Mdspan, class T, std::size_t Rank>
struct if_mdspan<Mdspan, T, Rank, std::void_t<typename Mdspan::mapping_type, typename Mdspan::data_handle_type>>
    : std::enable_if<Mdspan::extents_type::rank() == Rank && views_as<typename Mdspan::element_type, T> &&
                         is_plain_mdspan<Mdspan>,
                     int> {};

// Whether the extents alone decide the strides, as they do in layout_left and layout_right.
template <class Mdspan>
constexpr bool has_fixed_layout = std::is_constructible_v<typename Mdspan::mapping_type, typename Mdspan::extents_type>;

template <class Extents>
struct two_by_two {};
template <template <class, std::size_t...> class Extents, class Index, std::size_t... Sizes>
struct two_by_two<Extents<Index, Sizes...>> {
  using type = Extents<Index, 2, 2>;
};

// Whether a layout is column-major. The test is where it puts the elements of a small matrix.
template <class Layout, class Square, class = void>
struct is_column_major : std::false_type {};
template <class Layout, class Square>
struct is_column_major<Layout, Square,
                       std::enable_if_t<typename Layout::template mapping<Square>(Square()).stride(1) != 1>>
    : std::true_type {};

CUGUARD_DETAIL_ANY_SPACE
template <class T, class Mdspan, std::size_t... Axes>
CUGUARD_DETAIL_INLINE foreign_view<T, sizeof...(Axes)> read_mdspan(const Mdspan& source, std::index_sequence<Axes...>) {
  T* data = source.data_handle();
  // A custom layout need not put the first element at the pointer.
  if (((source.extent(Axes) != 0) && ...)) data += source.mapping()(typename Mdspan::index_type(Axes * 0)...);
  return {data, {static_cast<long long>(source.extent(Axes))...}, {static_cast<long long>(source.stride(Axes))...}};
}

// Makes a span2d or a span3d of an mdspan. It fails the guard unless the rows are contiguous, and the rows and planes
// follow each other in order.
template <class View, std::size_t Rank, class Mdspan>
CUGUARD_DETAIL_GUARDED View row_major_view(const Mdspan& source, const call_site& at) {
  if constexpr (has_fixed_layout<Mdspan>) {
    static_assert(
        !is_column_major<typename Mdspan::layout_type, typename two_by_two<typename Mdspan::extents_type>::type>::value,
        "span2d and span3d are row-major: use cuguard::strided for an mdspan with layout_left");
  }
  auto found = detail::read_mdspan<typename View::element_type>(source, std::make_index_sequence<Rank>());
  const bool is_empty = found.extents[0] == 0 || found.extents[1] == 0 || found.extents[Rank - 1] == 0;
  unsigned long long least = 1;  // the stride that the axis would have if there were no gap
  CUGUARD_DETAIL_UNROLL
  for (std::size_t done = 0; done < Rank; ++done) {
    const std::size_t i = Rank - 1 - done;
    long long& stride = found.strides[i];
    if (is_empty || found.extents[i] == 1) stride = static_cast<long long>(least);  // any stride would mean the same
    if (!guard<View::mode>(done == 0 ? stride == 1 : stride >= static_cast<long long>(least), new_view_token(),
                           violation_kind::bad_view, numbered_axis(i), at,
                           done == 0
                               ? "stride {stride} must be {needed}: use cuguard::strided for this mdspan"
                               : "stride {stride} must be at least {needed}: use cuguard::strided for this mdspan",
                           stride, least)) {
      return {};
    }
    if (!is_empty)
      least += static_cast<unsigned long long>(stride) * static_cast<unsigned long long>(found.extents[i] - 1);
  }
  const located_index first(found.extents[0], at.file, at.line, at.function);
  const auto unit = is_empty ? pitch::unit::dense : pitch::unit::elements;
  const pitch outer{unit, static_cast<unsigned long long>(found.strides[0])};
  if constexpr (Rank == 2) {
    return {found.data, first, found.extents[1], outer};
  } else {
    const pitch inner{unit, static_cast<unsigned long long>(found.strides[1])};
    return {found.data, first, found.extents[1], found.extents[2], inner, outer};
  }
}

}  // namespace detail
CUGUARD_DETAIL_END
