#pragma once

#include "../detail/views/mdspan_sources.hpp"
#include "../detail/views/strided_base.hpp"

CUGUARD_DETAIL_BEGIN
namespace detail {

// Nothing checks an access through an mdspan, so a failure here stops the kernel even under guard_mode::skip.
template <class View, class... Values>
CUGUARD_DETAIL_GUARDED void guard_mdspan(bool condition, const View& view, axis along, const call_site& at,
                                         const char* message, const Values&... values) {
  detail::guard<never_skipping<View::mode>>(condition, view_access::token(view), violation_kind::bad_view, along, at,
                                            message, values...);
}

// Whether the stride of an axis decides where any element is.
template <class View>
CUGUARD_DETAIL_GUARDED bool uses_stride(const View& view, std::size_t along) {
  return !view.empty() && view.extent(along) > 1;
}

CUGUARD_DETAIL_ANY_SPACE
template <class Mdspan, class View, std::size_t... Axes>
CUGUARD_DETAIL_GUARDED Mdspan make_mdspan(const View& view, const call_site& at, std::index_sequence<Axes...>) {
  using index = typename Mdspan::index_type;
  using mapping = typename Mdspan::mapping_type;
  constexpr std::size_t dynamic = ~std::size_t{0};
  constexpr std::size_t limit = dynamic >> (8 * (sizeof dynamic - sizeof(index)) + std::is_signed_v<index>);

  std::size_t reach = 1;
  CUGUARD_DETAIL_UNROLL
  for (std::size_t i = 0; i < sizeof...(Axes); ++i) {
    const std::size_t extent = view.extent(i), fixed = Mdspan::static_extent(i);
    guard_mdspan(fixed == dynamic || extent == fixed, view, numbered_axis(i), at,
                 "extent {extent} must be the mdspan's {needed}", extent, fixed);
    guard_mdspan(extent <= limit, view, numbered_axis(i), at,
                 "extent {extent} is more than the mdspan's index type holds, which is {limit}", extent, limit);
    if (!uses_stride(view, i)) continue;
    guard_mdspan(view.stride(i) > 0, view, numbered_axis(i), at, "stride {stride} must be positive in an mdspan",
                 view.stride(i));
    reach += (extent - 1) * static_cast<std::size_t>(view.stride(i));
  }
  guard_mdspan(!view.may_overlap(), view, axis::none, at, "the elements of an mdspan must not overlap");
  guard_mdspan(reach <= limit, view, axis::none, at,
               "{needed} elements are more than the mdspan's index type holds, which is {limit}", reach, limit);

  const typename Mdspan::extents_type extents(static_cast<index>(view.extent(Axes))...);
  if constexpr (has_fixed_layout<Mdspan>) {
    const mapping layout(extents);
    (guard_mdspan(!uses_stride(view, Axes) || view.stride(Axes) == static_cast<std::ptrdiff_t>(layout.stride(Axes)),
                  view, numbered_axis(Axes), at, "stride {stride} must be {needed} in the mdspan's layout",
                  view.stride(Axes), layout.stride(Axes)),
     ...);
    return Mdspan(view.data(), layout);
  } else {
    const std::decay_t<decltype(std::declval<const mapping&>().strides())> strides{
        {static_cast<index>(uses_stride(view, Axes) ? view.stride(Axes) : 1)...}};
    return Mdspan(view.data(), mapping(extents, strides));
  }
}

}  // namespace detail

/// The elements of a strided view as a std::mdspan or a cuda::std::mdspan, which checks nothing. It fails the guard if
/// `Mdspan` cannot describe them: if its static extents, its layout or its index type do not suit, if a stride is
/// negative, or if elements may overlap.
///
///   using matrix = cuda::std::mdspan<float, cuda::std::dextents<int, 2>, cuda::std::layout_stride>;
///   const matrix same = cuguard::as_mdspan<matrix>(x);
template <class Mdspan, class T, std::size_t Rank, guard_mode Mode>
CUGUARD_DETAIL_GUARDED Mdspan as_mdspan(const strided<T, Rank, Mode>& view,
                                        detail::call_site at = {__builtin_FILE(), __builtin_LINE(),
                                                                __builtin_FUNCTION()}) {
  static_assert(Mdspan::extents_type::rank() == Rank, "the mdspan must have as many axes as the view");
  static_assert(detail::views_as<T, typename Mdspan::element_type>, "the mdspan must have the view's element type");
  return detail::make_mdspan<Mdspan>(view, at, std::make_index_sequence<Rank>());
}

CUGUARD_DETAIL_END
