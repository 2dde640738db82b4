// Vectorised access: several elements in one load or store.
#pragma once

#include "../detail/base/half.hpp"
#include "array.hpp"

CUGUARD_DETAIL_BEGIN

/// How many T fill 16 bytes, the widest access that every GPU has. It is 1 if the size of T does not divide 16.
template <class T>
constexpr std::size_t packet_size = 16 % sizeof(T) == 0 ? 16 / sizeof(T) : 1;

namespace detail {
template <class T, std::size_t Size>
constexpr std::size_t packet_alignment = Size > 1 && (sizeof(T) * Size & (sizeof(T) * Size - 1)) == 0 ? sizeof(T) * Size
                                                                                                      : alignof(T);

// `Wide`, made const if T is const.
template <class Wide, class T>
using as_const_as = std::conditional_t<std::is_const_v<T>, const Wide, Wide>;

// How many whole `Wide` there are in `count` T. One of the two sizes divides the other.
template <class Wide, class T>
CUGUARD_DETAIL_INLINE std::size_t count_as(std::size_t count) noexcept {
  if constexpr (sizeof(Wide) >= sizeof(T))
    return count / (sizeof(Wide) / sizeof(T));
  else
    return count * (sizeof(T) / sizeof(Wide));
}
}  // namespace detail

inline namespace CUGUARD_DETAIL_MODE_NAMESPACE {
/// A guarded array that is aligned to its own size, if that is a power of two, so that the GPU can copy up to 16 bytes
/// in one access. It does for any element type what float4 does for float.
///
///   const auto packets = cuguard::view_as<cuguard::packet<float>>(values);
///   const auto four = packets[i];  // one load
///   for (int k = 0; k < 4; ++k) sum += four[k];
template <class T, std::size_t Size = packet_size<T>, bool = detail::is_half_pair<T>>
struct alignas(detail::packet_alignment<T, Size>) packet : array<T, Size> {};

// __half2 and __nv_bfloat162 have their own copy constructors, which would make one access for each element. So a
// packet of them copies its bytes, and has constructors in place of an aggregate's braces.
template <class Pair, std::size_t Size>
struct alignas(detail::packet_alignment<Pair, Size>) packet<Pair, Size, true> : array<Pair, Size> {
  packet() = default;
  CUGUARD_DETAIL_INLINE packet(const packet& other) noexcept { *this = other; }
  CUGUARD_DETAIL_INLINE packet(const array<Pair, Size>& elements) noexcept : array<Pair, Size>(elements) {}
  template <class... Others>
  CUGUARD_DETAIL_INLINE packet(const Pair& first, const Others&... others) noexcept
      : array<Pair, Size>{{first, others...}} {}

  CUGUARD_DETAIL_INLINE packet& operator=(const packet& other) noexcept {
    *reinterpret_cast<bytes*>(this) = *reinterpret_cast<const bytes*>(&other);
    return *this;
  }

 private:
  struct alignas(detail::packet_alignment<Pair, Size>) bytes {
    unsigned char each[sizeof(Pair) * Size];
  };
};
}  // namespace CUGUARD_DETAIL_MODE_NAMESPACE

/// Whether a view has the alignment that view_as<Wide> needs.
template <class Wide, class T, guard_mode Mode>
CUGUARD_DETAIL_INLINE bool is_aligned_for(span<T, Mode> view) noexcept {
  return reinterpret_cast<std::uintptr_t>(view.data()) % alignof(Wide) == 0;
}

/// Whether both the start and the pitch of a span2d have the alignment that view_as<Wide> needs.
template <class Wide, class T, guard_mode Mode>
CUGUARD_DETAIL_INLINE bool is_aligned_for(span2d<T, Mode> view) noexcept {
  return (reinterpret_cast<std::uintptr_t>(view.data()) | view.pitch_bytes()) % alignof(Wide) == 0;
}

/// Like view_as, but leaves out the elements at the end that do not fill a `Wide`, for code that handles those itself.
/// It fails the guard if the view is not aligned for `Wide`.
template <class Wide, class T, guard_mode Mode>
CUGUARD_DETAIL_GUARDED auto view_as_truncated(span<T, Mode> view,
                                              detail::call_site at = {__builtin_FILE(), __builtin_LINE(),
                                                                      __builtin_FUNCTION()}) {
  static_assert(!std::is_volatile_v<T>, "view_as would change the width of volatile accesses");
  static_assert(sizeof(Wide) % sizeof(T) == 0 || sizeof(T) % sizeof(Wide) == 0,
                "view_as needs a type whose size is a multiple of the element's, or divides it");
  const detail::guard_token token = detail::view_access::token(view);
  const bool is_aligned = detail::guard<Mode>(
      ::cuguard::is_aligned_for<Wide>(view), token, detail::violation_kind::bad_view, detail::axis::none, at,
      "address {address} is not a multiple of {alignment}", view.data(), alignof(Wide));
  using element = detail::as_const_as<Wide, T>;
  return detail::view_access::make<span<element, Mode>>(reinterpret_cast<element*>(view.data()),
                                                        is_aligned ? detail::count_as<Wide, T>(view.size()) : 0, token);
}

/// Applies view_as_truncated to each row of a span2d. The pitch must be aligned for `Wide` too.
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

/// Reinterprets a span as a span of `Wide` values, such as packets or float4, with the same constness and mode. It
/// fails the guard if the view is not aligned for `Wide`, or if its size is not a whole number of them. `Wide` may also
/// be narrower than the elements, as char is.
///
///   const auto quads = cuguard::view_as<float4>(values);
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

/// Applies view_as to each row of a span2d. The pitch must be aligned for `Wide` too.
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
