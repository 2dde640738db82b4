#pragma once

#include "buffer.hpp"

CUGUARD_DETAIL_BEGIN

namespace detail {
struct device_memory {
  using handle = void*;
  static constexpr const char* allocate_call = "cudaMalloc";
  static constexpr const char* release_call = "cudaFree";
  CUGUARD_DETAIL_LOCAL static cudaError_t allocate(handle* memory, std::size_t bytes) noexcept {
    return cudaMalloc(memory, bytes);
  }
  CUGUARD_DETAIL_LOCAL static cudaError_t release(handle memory) noexcept { return cudaFree(memory); }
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
