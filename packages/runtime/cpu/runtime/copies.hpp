// Copies and fills. They refuse what CUDA refuses: a device pointer that is not one, or a range beyond its allocation.
#pragma once

#include <cstddef>

#include "nodes.hpp"
#include "variables.hpp"

CUDA_ON_CPU_BEGIN

// Whether an address in no region passes. A GPU copies the host's own instance of a __device__ variable without a word,
// so only the checks object to that.
inline bool can_reach_on_host(const void* start, bool is_on_device) noexcept {
  const bool is_possible = start && !is_on_device;
  if (device_variables.find({start})) {
    refuse_pointer(start, "a copy or a memset needs the address from cudaGetSymbolAddress, and is given the host's");
  } else if (!is_possible) {
    refuse_pointer(start, "a copy or a memset is given an address that is in no allocation");
  }
  return is_possible;
}

// Whether one side of a copy is valid. In memory that the runtime knows, the box must fit its allocation.
CUDA_ON_CPU_COLD bool can_reach(const cudaPitchedPtr& side, const cudaPos& at, cudaExtent size,
                                bool is_on_device) noexcept {
  if (size.depth > 1 && (at.y > side.ysize || size.height > side.ysize - at.y)) return false;
  const memory_region* const region = region_of_pointer(side.ptr);
  if (!region) return can_reach_on_host(side.ptr, is_on_device);
  std::size_t end = 0;
  const bool overflows = __builtin_mul_overflow(at.z + size.depth - 1, side.ysize, &end) ||
                         __builtin_add_overflow(end, at.y + size.height - 1, &end) ||
                         __builtin_mul_overflow(end, side.pitch, &end) ||
                         __builtin_add_overflow(end, at.x + size.width, &end);
  return (!overflows && end <= bytes_from(side.ptr, *region)) ||
         refuse_pointer(side.ptr, "a copy or a memset goes past the end of its allocation");
}

inline bool is_empty(cudaExtent size) noexcept { return size.width == 0 || size.height == 0 || size.depth == 0; }

// The side of a copy that the program named as a symbol, and that has been checked as one.
enum class symbol_side { none, to, from };

CUDA_ON_CPU_COLD cudaError_t check_copy(const cudaMemcpy3DParms& copy,
                                        symbol_side symbol = symbol_side::none) noexcept {
  const cudaMemcpyKind kind = copy.kind;
  const cudaExtent size = copy.extent;
  if (kind > cudaMemcpyDefault) return cudaErrorInvalidMemcpyDirection;
  if (is_empty(size)) return cudaSuccess;
  if (copy.srcArray || copy.dstArray) return cudaErrorInvalidResourceHandle;
  if (size.width > copy.dstPtr.pitch || size.width > copy.srcPtr.pitch) return cudaErrorInvalidPitchValue;
  const bool is_within = kind == cudaMemcpyDeviceToDevice;
  const bool is_to_device = is_within || kind == cudaMemcpyHostToDevice;
  const bool is_from_device = is_within || kind == cudaMemcpyDeviceToHost;
  return valid_if((symbol == symbol_side::to || can_reach(copy.dstPtr, copy.dstPos, size, is_to_device)) &&
                  (symbol == symbol_side::from || can_reach(copy.srcPtr, copy.srcPos, size, is_from_device)));
}

inline cudaMemcpy3DParms copy_of_rows(void* to, std::size_t to_pitch, const void* from, std::size_t from_pitch,
                                      std::size_t width, std::size_t height, cudaMemcpyKind kind) noexcept {
  return {nullptr,
          {},
          {const_cast<void*>(from), from_pitch, width, height},
          nullptr,
          {},
          {to, to_pitch, width, height},
          {width, height, 1},
          kind};
}

inline cudaMemcpy3DParms copy_of_bytes(void* to, const void* from, std::size_t bytes, cudaMemcpyKind kind) noexcept {
  return copy_of_rows(to, bytes, from, bytes, bytes, 1, kind);
}

inline work copy_work(const char* call, const cudaMemcpy3DParms& copy) noexcept {
  work task(cudaGraphNodeTypeMemcpy, call);
  task.copy = copy;
  return task;
}

// Whether a call's name ends in "Async". That alone does not decide whether it waits.
enum class form { plain, async };

// Whether a copy is complete when its call returns, by CUDA's "API synchronization behavior":
//
//   from      to        plain                          async
//   any host  any host  yes                            yes
//   device    pageable  yes                            yes
//   device    pinned    yes                            no
//   pinned    device    yes                            no
//   pageable  device    no, but earlier work is done   no
//   device    device    no                             no
//
// Managed memory counts as the device's, except that a plain copy to or from it is always complete.
inline bool returns_when_complete(form how, cudaMemoryType to, cudaMemoryType from) noexcept {
  if (to == cudaMemoryTypeUnregistered) return true;
  if (how == form::async) return to == cudaMemoryTypeHost && from <= cudaMemoryTypeHost;
  return to != cudaMemoryTypeDevice || from == cudaMemoryTypeHost || from == cudaMemoryTypeManaged;
}

CUDA_ON_CPU_COLD cudaError_t queue_copy(const char* call, form how, named_stream stream, const cudaMemcpy3DParms& copy,
                                        symbol_side symbol = symbol_side::none) noexcept {
  return stream_call(how == form::plain ? waits : queues, stream, [&] {
    if (how == form::plain) order_implicitly(*active_stream);
    stream_state& own = *active_stream;
    if (own.capture && how == form::plain) return cudaErrorStreamCaptureUnsupported;
    if (const cudaError_t code = check_copy(copy, symbol)) return code;
    if (is_empty(copy.extent)) return cudaSuccess;
    if (own.capture) return submit(own, copy_work(call, copy));

    const cudaMemoryType to = type_of(copy.dstPtr.ptr), from = type_of(copy.srcPtr.ptr);
    const bool is_complete = returns_when_complete(how, to, from);
    // The call itself reads pageable memory into a staging buffer, so the program may reuse it at once.
    const bool is_staged = from == cudaMemoryTypeUnregistered && !is_complete;
    if (is_staged && how == form::plain) (void)wait_for(own.start);
    if (checks) checks->begin_work(own.start, name_of(own), call);
    run_copy(copy, is_staged);
    return is_complete ? wait_for(own.start) : cudaSuccess;
  });
}

inline cudaError_t queue_3d_copy(const char* call, form how, named_stream stream,
                                 const cudaMemcpy3DParms* copy) noexcept {
  return copy ? queue_copy(call, how, stream, *copy) : check_only(false);
}

inline cudaError_t queue_peer_copy(const char* call, form how, named_stream stream,
                                   const cudaMemcpy3DPeerParms* copy) noexcept {
  if (!copy) return check_only(false);
  if (copy->srcDevice != 0 || copy->dstDevice != 0) return check_only(false, cudaErrorInvalidDevice);
  return queue_copy(call, how, stream,
                    {copy->srcArray, copy->srcPos, copy->srcPtr, copy->dstArray, copy->dstPos, copy->dstPtr,
                     copy->extent, cudaMemcpyDeviceToDevice});
}

inline work fill_work(const char* call, const cudaMemsetParams& fill) noexcept {
  work task(cudaGraphNodeTypeMemset, call);
  task.fill = fill;
  return task;
}

// A plain fill returns at once too, unless the host can read the memory.
CUDA_ON_CPU_COLD cudaError_t queue_fill(const char* call, form how, named_stream stream, const cudaPitchedPtr& box,
                                        int value, cudaExtent size) noexcept {
  return stream_call(queues, stream, [&] {
    if (is_empty(size)) return cudaSuccess;
    if (size.width > box.pitch || !can_reach(box, {}, size, true)) return cudaErrorInvalidValue;
    for (std::size_t slice = 0; slice < size.depth; ++slice) {
      (void)submit(*active_stream, fill_work(call, {first_byte(box, {0, 0, slice}), box.pitch,
                                                    static_cast<unsigned char>(value), 1, size.width, size.height}));
    }
    const bool is_complete = how == form::plain && !active_stream->capture && type_of(box.ptr) != cudaMemoryTypeDevice;
    return is_complete ? wait_for(active_stream->start) : cudaSuccess;
  });
}

CUDA_ON_CPU_API_BEGIN

inline cudaError_t cudaMemcpy(void* to, const void* from, std::size_t bytes, cudaMemcpyKind kind) noexcept {
  return queue_copy(__func__, form::plain, nullptr, copy_of_bytes(to, from, bytes, kind));
}

inline cudaError_t cudaMemcpyAsync(void* to, const void* from, std::size_t bytes, cudaMemcpyKind kind,
                                   cudaStream_t stream = nullptr) noexcept {
  return queue_copy(__func__, form::async, stream, copy_of_bytes(to, from, bytes, kind));
}

inline cudaError_t cudaMemcpy2D(void* to, std::size_t to_pitch, const void* from, std::size_t from_pitch,
                                std::size_t width, std::size_t height, cudaMemcpyKind kind) noexcept {
  return queue_copy(__func__, form::plain, nullptr, copy_of_rows(to, to_pitch, from, from_pitch, width, height, kind));
}

inline cudaError_t cudaMemcpy2DAsync(void* to, std::size_t to_pitch, const void* from, std::size_t from_pitch,
                                     std::size_t width, std::size_t height, cudaMemcpyKind kind,
                                     cudaStream_t stream = nullptr) noexcept {
  return queue_copy(__func__, form::async, stream, copy_of_rows(to, to_pitch, from, from_pitch, width, height, kind));
}

inline cudaError_t cudaMemcpy3D(const cudaMemcpy3DParms* copy) noexcept {
  return queue_3d_copy(__func__, form::plain, nullptr, copy);
}

inline cudaError_t cudaMemcpy3DAsync(const cudaMemcpy3DParms* copy, cudaStream_t stream = nullptr) noexcept {
  return queue_3d_copy(__func__, form::async, stream, copy);
}

inline cudaError_t cudaMemcpyPeer(void* to, int to_device, const void* from, int from_device,
                                  std::size_t bytes) noexcept {
  if (to_device != 0 || from_device != 0) return check_only(false, cudaErrorInvalidDevice);
  return queue_copy(__func__, form::plain, nullptr, copy_of_bytes(to, from, bytes, cudaMemcpyDeviceToDevice));
}

inline cudaError_t cudaMemcpyPeerAsync(void* to, int to_device, const void* from, int from_device, std::size_t bytes,
                                       cudaStream_t stream = nullptr) noexcept {
  if (to_device != 0 || from_device != 0) return check_only(false, cudaErrorInvalidDevice);
  return queue_copy(__func__, form::async, stream, copy_of_bytes(to, from, bytes, cudaMemcpyDeviceToDevice));
}

inline cudaError_t cudaMemcpy3DPeer(const cudaMemcpy3DPeerParms* copy) noexcept {
  return queue_peer_copy(__func__, form::plain, nullptr, copy);
}

inline cudaError_t cudaMemcpy3DPeerAsync(const cudaMemcpy3DPeerParms* copy, cudaStream_t stream = nullptr) noexcept {
  return queue_peer_copy(__func__, form::async, stream, copy);
}

inline cudaError_t cudaMemset(void* start, int value, std::size_t bytes) noexcept {
  return queue_fill(__func__, form::plain, nullptr, {start, bytes, bytes, 1}, value, {bytes, 1, 1});
}

inline cudaError_t cudaMemsetAsync(void* start, int value, std::size_t bytes, cudaStream_t stream = nullptr) noexcept {
  return queue_fill(__func__, form::async, stream, {start, bytes, bytes, 1}, value, {bytes, 1, 1});
}

inline cudaError_t cudaMemset2D(void* start, std::size_t pitch, int value, std::size_t width,
                                std::size_t height) noexcept {
  return queue_fill(__func__, form::plain, nullptr, {start, pitch, width, height}, value, {width, height, 1});
}

inline cudaError_t cudaMemset2DAsync(void* start, std::size_t pitch, int value, std::size_t width, std::size_t height,
                                     cudaStream_t stream = nullptr) noexcept {
  return queue_fill(__func__, form::async, stream, {start, pitch, width, height}, value, {width, height, 1});
}

inline cudaError_t cudaMemset3D(cudaPitchedPtr box, int value, cudaExtent size) noexcept {
  return queue_fill(__func__, form::plain, nullptr, box, value, size);
}

inline cudaError_t cudaMemset3DAsync(cudaPitchedPtr box, int value, cudaExtent size,
                                     cudaStream_t stream = nullptr) noexcept {
  return queue_fill(__func__, form::async, stream, box, value, size);
}

CUDA_ON_CPU_API_END
CUDA_ON_CPU_END
