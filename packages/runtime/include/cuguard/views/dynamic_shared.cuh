// Guarded views of a block's dynamic shared memory.
#pragma once

#include "packet.hpp"

#if CUGUARD_DETAIL_HAS_KERNELS

CUGUARD_DETAIL_BEGIN

namespace detail {
template <guard_mode Mode>
__device__ __forceinline__ span<unsigned char, Mode> dynamic_shared_bytes() noexcept {
  return view_access::make<span<unsigned char, Mode>>(dynamic_shared_start(), dynamic_shared_size(), guard_token{0});
}
}  // namespace detail

/// A guarded view of the block's dynamic shared memory, in place of `extern __shared__`. It has as many whole elements
/// as fit in the launch's shared_bytes.
///
///   const auto partial = cuguard::dynamic_shared<float>();
///   partial[threadIdx.x] = 0;
template <class T, guard_mode Mode = CUGUARD_DETAIL_DEFAULT_MODE>
__device__ __forceinline__ span<T, Mode> dynamic_shared() noexcept {
  static_assert(alignof(T) <= 16, "dynamic shared memory is aligned to 16 bytes");
  const auto bytes = detail::dynamic_shared_bytes<Mode>();
  return detail::view_access::make<span<T, Mode>>(reinterpret_cast<T*>(bytes.data()), bytes.size() / sizeof(T),
                                                  detail::guard_token{0});
}

/// A view of `count` elements that start `offset_bytes` into the dynamic shared memory, for a kernel that keeps several
/// arrays there. It fails the guard if they do not fit, or if the offset is not aligned for T.
template <class T, guard_mode Mode = CUGUARD_DETAIL_DEFAULT_MODE>
__device__ __forceinline__ span<T, Mode> dynamic_shared(detail::located_index offset_bytes, detail::integer count) {
  static_assert(alignof(T) <= 16, "dynamic shared memory is aligned to 16 bytes");
  const auto bytes = detail::dynamic_shared_bytes<Mode>();
  const unsigned long long offset = offset_bytes.value.bits;
  const bool fits = offset <= bytes.size() && count.bits <= (bytes.size() - offset) / sizeof(T);
  const bool is_good =
      detail::guard<Mode>(fits, 0, detail::violation_kind::bad_view, detail::axis::none, offset_bytes.at,
                          "{count} elements of {element_bytes} bytes, from byte {offset_bytes} on, do not fit in "
                          "{shared_bytes} bytes of dynamic shared memory",
                          count, sizeof(T), offset_bytes.value, bytes.size()) &&
      detail::guard<Mode>(offset % alignof(T) == 0, 0, detail::violation_kind::bad_view, detail::axis::none,
                          offset_bytes.at, "byte {offset_bytes} is not a multiple of {alignment}", offset, alignof(T));
  return detail::view_access::make<span<T, Mode>>(reinterpret_cast<T*>(bytes.data() + offset), is_good ? count.bits : 0,
                                                  detail::guard_token{0});
}

CUGUARD_DETAIL_END

#endif
