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

/// Owns an array of plain data in the current device's memory. Move-only; a moved-from buffer is empty. It converts to
/// a span, so it can be passed straight to a kernel that takes one. The accessors and the copies are inherited from
/// detail::buffer.
///
///   cuguard::device_buffer<float> values(host_values.size());
///   values.copy_from(host_values);
///   cuguard::launch(scale, {cuguard::over(values.size())}, values, 2.0f);
template <class T>
class device_buffer : public detail::buffer<T, detail::device_memory> {
 public:
  /// An empty buffer. Makes no CUDA call.
  device_buffer() noexcept = default;

  /// Allocates `count` uninitialised elements. Throws out_of_memory_error if there is no room, and error if `count` is
  /// negative or impossibly large, or if CUDA fails for another reason.
  CUGUARD_DETAIL_MAY_FAIL explicit device_buffer(detail::integer count,
                                                 source_location where = source_location::current())
      : detail::buffer<T, detail::device_memory>(count, where) {}
};

CUGUARD_DETAIL_END
