#pragma once

#include "../detail/owners/host_buffer.hpp"

CUGUARD_DETAIL_BEGIN

/// Owns an array of plain data in managed memory, which CUDA moves to the host or the device that uses it. Move-only; a
/// moved-from buffer is empty. The accessors and the copies are inherited from detail::host_buffer.
///
///   cuguard::managed_buffer<float> values(1000);
///   for (float& value : values) value = 1;
///   cuguard::launch(scale, {cuguard::over(values.size()), stream}, values, 2.0f);
///   stream.synchronize();
///   const float first = values[0];
template <class T>
class managed_buffer : public detail::host_buffer<T, detail::memory_kind::managed> {
 public:
  /// An empty buffer. Makes no CUDA call.
  managed_buffer() noexcept = default;

  /// Allocates `count` uninitialised elements. It takes a `name` and throws as a device_buffer does.
  CUGUARD_DETAIL_MAY_FAIL explicit managed_buffer(detail::integer count,
                                                  source_location where = source_location::current())
      : managed_buffer(count, "", where) {}
  CUGUARD_DETAIL_MAY_FAIL managed_buffer(detail::integer count, detail::buffer_name name,
                                         source_location where = source_location::current())
      : managed_buffer::host_buffer(count, name, where) {}
};

CUGUARD_DETAIL_END
