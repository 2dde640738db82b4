#pragma once

#include "buffer.hpp"

CUGUARD_DETAIL_BEGIN

namespace detail {
struct device_memory {
  using handle = allocation;
  static constexpr bool is_on_host = false;
  static constexpr const char* allocate_call = "cudaMalloc";
  static constexpr const char* fenced_call = "cuMemCreate";
  static constexpr const char* release_call = "cudaFree";
  CUGUARD_DETAIL_LOCAL static cudaError_t allocate(handle& memory) noexcept {
    return cudaMalloc(&memory.data, memory.bytes);
  }
  CUGUARD_DETAIL_LOCAL static cudaError_t allocate_fenced(handle& memory, fence_mode mode) noexcept {
    return allocate_fenced_on_device(memory, mode);
  }
  CUGUARD_DETAIL_LOCAL static cudaError_t release(const handle& memory) noexcept {
    return memory.mapped ? free_fenced_on_device(memory) : cudaFree(memory.data);
  }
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
