#pragma once

#include "../detail/owners/host_buffer.hpp"

CUGUARD_DETAIL_BEGIN

/// Owns an array of plain data in page-locked host memory, which both the host and kernels can access. Move-only; a
/// moved-from buffer is empty. The accessors and the copies are inherited from detail::host_buffer.
///
///   cuguard::pinned_buffer<float> result(values.size());
///   values.copy_to_async(result, stream);
///   stream.synchronize();
///   const float first = result[0];
template <class T>
class pinned_buffer : public detail::host_buffer<T, detail::memory_kind::pinned> {
 public:
  /// An empty buffer. Makes no CUDA call.
  pinned_buffer() noexcept = default;

  /// Allocates `count` uninitialised elements. It takes a `name` and throws as a device_buffer does.
  CUGUARD_DETAIL_MAY_FAIL explicit pinned_buffer(detail::integer count,
                                                 source_location where = source_location::current())
      : pinned_buffer(count, "", where) {}
  CUGUARD_DETAIL_MAY_FAIL pinned_buffer(detail::integer count, detail::buffer_name name,
                                        source_location where = source_location::current())
      : pinned_buffer::host_buffer(count, name, where) {}
};

CUGUARD_DETAIL_END
