// Several elements in one load or store.
#pragma once

#include "array.hpp"

CUGUARD_DETAIL_BEGIN

/// How many T fill the widest access that every GPU has. It is 1 for a type that does not divide those 16 bytes.
template <class T>
constexpr std::size_t packet_size = 16 % sizeof(T) == 0 ? 16 / sizeof(T) : 1;

namespace detail {
template <class T, std::size_t Size>
constexpr std::size_t packet_alignment = Size > 1 && (sizeof(T) * Size & (sizeof(T) * Size - 1)) == 0 ? sizeof(T) * Size
                                                                                                      : alignof(T);

template <class Wide, class T>
using as_const_as = std::conditional_t<std::is_const_v<T>, const Wide, Wide>;
}  // namespace detail

inline namespace CUGUARD_DETAIL_MODE_NAMESPACE {
/// An array that is aligned to its size, so that a copy of it is one access: float4 for any element type.
template <class T, std::size_t Size = packet_size<T>>
struct alignas(detail::packet_alignment<T, Size>) packet : array<T, Size> {};
}  // namespace CUGUARD_DETAIL_MODE_NAMESPACE

/// Whether a view has the alignment that view_as<Wide> needs.
template <class Wide, class T, guard_mode Mode>
CUGUARD_DETAIL_INLINE bool is_aligned_for(span<T, Mode> view) noexcept {
  return reinterpret_cast<std::uintptr_t>(view.data()) % alignof(Wide) == 0;
}

template <class Wide, class T, guard_mode Mode>
CUGUARD_DETAIL_INLINE bool is_aligned_for(span2d<T, Mode> view) noexcept {
  return (reinterpret_cast<std::uintptr_t>(view.data()) | view.pitch_bytes()) % alignof(Wide) == 0;
}

/// The start of a view as whole `Wide` values, such as packets or float4, for code that handles the remaining elements
/// itself. The alignment is checked, once.
template <class Wide, class T, guard_mode Mode>
CUGUARD_DETAIL_GUARDED auto view_as_truncated(span<T, Mode> view,
                                              detail::call_site at = {__builtin_FILE(), __builtin_LINE(),
                                                                      __builtin_FUNCTION()}) {
  static_assert(!std::is_volatile_v<T>, "view_as would change the width of volatile accesses");
  static_assert(sizeof(Wide) % sizeof(T) == 0, "view_as needs a type whose size is a multiple of the element's");
  const detail::guard_token token = detail::view_access::token(view);
  const bool is_aligned = detail::guard<Mode>(
      ::cuguard::is_aligned_for<Wide>(view), token, detail::violation_kind::bad_view, detail::axis::none, at,
      "address {address} is not a multiple of {alignment}", view.data(), alignof(Wide));
  using element = detail::as_const_as<Wide, T>;
  return detail::view_access::make<span<element, Mode>>(
      reinterpret_cast<element*>(view.data()), is_aligned ? view.size() / (sizeof(Wide) / sizeof(T)) : 0, token);
}

/// The same for each row.
template <class Wide, class T, guard_mode Mode>
CUGUARD_DETAIL_GUARDED auto view_as_truncated(span2d<T, Mode> view,
                                              detail::call_site at = {__builtin_FILE(), __builtin_LINE(),
                                                                      __builtin_FUNCTION()}) {
  const detail::guard_token token = detail::view_access::token(view);
  const bool is_aligned = detail::guard<Mode>(
      view.pitch_bytes() % alignof(Wide) == 0, token, detail::violation_kind::bad_view, detail::axis::none, at,
      "a pitch of {pitch_bytes} bytes is not a multiple of {alignment}", view.pitch_bytes(), alignof(Wide));
  const auto first = detail::view_access::make<span<T, Mode>>(view.data(), view.columns(), token);
  return detail::view_access::make<span2d<detail::as_const_as<Wide, T>, Mode>>(
      detail::unchecked(), ::cuguard::view_as_truncated<Wide>(first, at), is_aligned ? view.rows() : 0,
      view.pitch_bytes());
}

/// A whole view as `Wide` values. A size that would leave elements over is reported, as a wrong alignment is.
template <class Wide, class T, guard_mode Mode>
CUGUARD_DETAIL_GUARDED auto view_as(span<T, Mode> view,
                                    detail::call_site at = {__builtin_FILE(), __builtin_LINE(), __builtin_FUNCTION()}) {
  const auto wide = ::cuguard::view_as_truncated<Wide>(view, at);
  const bool is_whole = detail::guard<Mode>(
      view.size_bytes() % sizeof(Wide) == 0, detail::view_access::token(view), detail::violation_kind::bad_view,
      detail::axis::none, at,
      "{size} elements are not a multiple of {count}; use cuguard::view_as_truncated if the code handles the rest",
      view.size(), sizeof(Wide) / sizeof(T));
  return is_whole ? wide : detail::view_access::emptied(wide);
}

/// The same for each row.
template <class Wide, class T, guard_mode Mode>
CUGUARD_DETAIL_GUARDED auto view_as(span2d<T, Mode> view,
                                    detail::call_site at = {__builtin_FILE(), __builtin_LINE(), __builtin_FUNCTION()}) {
  const auto wide = ::cuguard::view_as_truncated<Wide>(view, at);
  const bool is_whole = detail::guard<Mode>(
      view.columns() * sizeof(T) % sizeof(Wide) == 0, detail::view_access::token(view),
      detail::violation_kind::bad_view, detail::axis::none, at,
      "{columns} columns are not a multiple of {count}; use cuguard::view_as_truncated if the code handles the rest",
      view.columns(), sizeof(Wide) / sizeof(T));
  return is_whole ? wide : detail::view_access::emptied(wide);
}

CUGUARD_DETAIL_END
