#pragma once

#include "../detail/owners/buffer.hpp"
#include "../detail/owners/buffer_sources.hpp"

CUGUARD_DETAIL_BEGIN

/// Owns an array of plain data in a device's memory. Move-only; a moved-from buffer is empty. It converts to a span, so
/// it can be passed straight to a kernel that takes one. The accessors and the copies are inherited from
/// detail::buffer.
///
///   cuguard::device_buffer<float> values(host_values.size(), "values");
///   values.copy_from(host_values);
///   cuguard::launch(scale, {cuguard::over(values.size())}, values, 2.0f);
template <class T>
class device_buffer : public detail::buffer<T> {
 public:
  /// An empty buffer. Makes no CUDA call.
  device_buffer() noexcept = default;

  /// Allocates `count` uninitialised elements on the current device. Reports show the `name`, which is any string, and
  /// is copied. Throws out_of_memory_error if there is no room, and error if `count` is negative or impossibly large,
  /// or if CUDA fails for another reason.
  CUGUARD_DETAIL_MAY_FAIL explicit device_buffer(detail::integer count,
                                                 source_location where = source_location::current())
      : device_buffer(count, "", where) {}
  CUGUARD_DETAIL_MAY_FAIL device_buffer(detail::integer count, detail::buffer_name name,
                                        source_location where = source_location::current())
      : detail::buffer<T>({detail::memory_kind::device}, {}, count, name, where) {}

  /// Allocates in the order of `stream`, from the current pool of its device, and is later freed on that stream.
  /// Neither step waits. The buffer keeps a cuguard::stream alive, but any other stream must outlive it.
  CUGUARD_DETAIL_MAY_FAIL device_buffer(detail::integer count, detail::buffer_stream stream,
                                        source_location where = source_location::current())
      : device_buffer(count, std::move(stream), "", where) {}
  CUGUARD_DETAIL_MAY_FAIL device_buffer(detail::integer count, detail::buffer_stream stream, detail::buffer_name name,
                                        source_location where = source_location::current())
      : detail::buffer<T>({detail::memory_kind::stream_ordered, stream.handle}, std::move(stream.held), count, name,
                          where) {}

  /// Does the same with memory from `pool`, which is a cudaMemPool_t or an owner of one. It also throws if that is
  /// null.
  CUGUARD_DETAIL_MAY_FAIL device_buffer(detail::integer count, detail::buffer_stream stream, detail::pool_ref pool,
                                        source_location where = source_location::current())
      : device_buffer(count, std::move(stream), pool, "", where) {}
  CUGUARD_DETAIL_MAY_FAIL device_buffer(detail::integer count, detail::buffer_stream stream, detail::pool_ref pool,
                                        detail::buffer_name name, source_location where = source_location::current())
      : detail::buffer<T>({detail::memory_kind::pooled, stream.handle, pool.handle}, std::move(stream.held), count,
                          name, where) {}
};

CUGUARD_DETAIL_END
