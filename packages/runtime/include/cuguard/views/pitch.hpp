// The pitch of a view: the distance between its rows or planes. It has a unit, as CUDA uses bytes and cuBLAS elements.
#pragma once

#include "../detail/views/guard.hpp"

CUGUARD_DETAIL_BEGIN

namespace detail {

constexpr unsigned long long too_large = ~0ull;

// Returns a * b + c, or too_large if that is 2^63 or more, so that an overflow cannot make a shape seem to fit.
CUGUARD_DETAIL_INLINE unsigned long long multiply_add(unsigned long long a, unsigned long long b,
                                                      unsigned long long c) noexcept {
#ifdef __CUDACC_RTC__  // NVRTC has __int128 only with a flag
  const unsigned long long low = a * b + c;
  return __umul64hi(a, b) != 0 || low < c || low >> 63 != 0 ? too_large : low;
#else
  __extension__ const auto exact = static_cast<unsigned __int128>(a) * b + c;
  return exact >> 63 != 0 ? too_large : static_cast<unsigned long long>(exact);
#endif
}

struct pitch {
  enum class unit { dense, elements, bytes };

  unit given_in = unit::dense;
  unsigned long long count = 0;
};

template <class T>
CUGUARD_DETAIL_INLINE unsigned long long row_bytes(integer columns) noexcept {
  return multiply_add(columns.bits, sizeof(T), 0);
}

// The layout of the rows in a plane, or of the planes in a span3d, in bytes. `each` is the size of one row or plane.
struct spacing {
  unsigned long long each;
  unsigned long long pitch;
  unsigned long long spanned;  // from the start of the first to the end of the last; too_large on overflow
};

// Lays out `count` rows or planes of `each` bytes. `if_dense` is the pitch to use if none was given.
template <class T>
CUGUARD_DETAIL_INLINE spacing space(integer count, unsigned long long each, pitch given,
                                    unsigned long long if_dense) noexcept {
  const unsigned long long bytes =
      given.given_in == pitch::unit::dense
          ? if_dense
          : multiply_add(given.count, given.given_in == pitch::unit::bytes ? 1 : sizeof(T), 0);
  if ((count.bits | each | bytes) >> 63 != 0) return {each, bytes, too_large};
  return {each, bytes, count.bits == 0 || each == 0 ? 0 : multiply_add(count.bits - 1, bytes, each)};
}

template <class T, guard_mode Mode>
CUGUARD_DETAIL_GUARDED bool guard_pitch(guard_token token, const call_site& at, const spacing& found) {
  return guard<Mode>(found.pitch >= found.each && found.pitch % alignof(T) == 0, token, violation_kind::bad_view,
                     axis::none, at,
                     "a pitch of {pitch_bytes} bytes must be at least {needed_bytes}, and a multiple of {alignment}",
                     found.pitch, found.each, alignof(T));
}

template <class T>
CUGUARD_DETAIL_INLINE T* add_bytes(T* pointer, std::size_t bytes) noexcept {
  return reinterpret_cast<T*>(const_cast<char*>(reinterpret_cast<const volatile char*>(pointer)) + bytes);
}

}  // namespace detail

/// A pitch in bytes, as cudaMallocPitch returns it, for the constructor of a span2d or span3d.
CUGUARD_DETAIL_INLINE detail::pitch pitch_bytes(detail::integer bytes) noexcept {
  return {detail::pitch::unit::bytes, bytes.bits};
}

/// A pitch in elements, like a leading dimension in cuBLAS, for the constructor of a span2d or span3d.
CUGUARD_DETAIL_INLINE detail::pitch pitch_elements(detail::integer elements) noexcept {
  return {detail::pitch::unit::elements, elements.bits};
}

CUGUARD_DETAIL_END
