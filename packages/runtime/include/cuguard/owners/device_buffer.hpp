#pragma once

#include "../detail/owners/buffer.hpp"

CUGUARD_DETAIL_BEGIN

namespace detail {
struct device_memory {
  using handle = allocation;
  static constexpr const char* release_call = "cudaFree";
  CUGUARD_DETAIL_LOCAL static failure* allocate(handle& memory, integer count, std::size_t element_bytes,
                                                source_location where) noexcept {
    return allocate_on_device(memory, count, element_bytes, where);
  }
  CUGUARD_DETAIL_LOCAL static cudaError_t release(const handle& memory) noexcept { return free_on_device(memory); }
};
}  // namespace detail

/// Owns an array in the current device's memory. Move-only; a moved-from buffer is empty. Members are in buffer.hpp.
template <class T>
class device_buffer : public detail::buffer<T, detail::device_memory> {
 public:
  device_buffer() noexcept = default;
  CUGUARD_DETAIL_MAY_FAIL explicit device_buffer(detail::integer count,
                                                 source_location where = source_location::current())
      : detail::buffer<T, detail::device_memory>(count, where) {}
};

CUGUARD_DETAIL_END
