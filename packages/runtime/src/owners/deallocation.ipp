// Frees the memory of a buffer.
#pragma once

#include <cuguard/detail/owners/allocation.hpp>

#include "copies.ipp"
#include "fence.ipp"

CUGUARD_DETAIL_COLD_BEGIN

// Waits for the users of stream-ordered memory, and frees it on a stream of its own. cudaFree would free it too, but
// the pool would go on counting it as in use.
inline cudaError_t free_off_stream(const allocation& memory) noexcept {
  launch_record* const record = joined_record();
  const cudaError_t code = record ? drain_context(*record, memory.context) : drain_device();
  if (code != cudaSuccess) return code;
  const bool has_context = record && memory.context.id != 0 && status_of_context(module_driver, memory.context) == 0;
  const context_switch inside(has_context ? memory.context : context_ref{});  // a pool's memory outlives a reset
  const internal_calls internal;                                              // its stream may be in a capture
  cudaStream_t own = nullptr;
  if (const cudaError_t refusal = cudaStreamCreateWithFlags(&own, cudaStreamNonBlocking)) return refusal;
  const cudaError_t freed = cudaFreeAsync(memory.data, own);
  (void)cudaStreamSynchronize(own);
  (void)cudaStreamDestroy(own);
  return freed;
}

inline cudaError_t free_with_wait(const allocation& memory) noexcept {
  if (memory.source.kind == memory_kind::pinned)
    return memory.mapped ? free_fenced_on_host(memory) : cudaFreeHost(memory.data);
  if (memory.mapped) return free_fenced_on_device(memory);
  return memory.source.stream ? free_off_stream(memory) : cudaFree(memory.data);
}

// The release_function for a buffer whose free may wait for the device.
inline void release_with_wait(const void* stored, source_location created) noexcept {
  const allocation& memory = *static_cast<const allocation*>(stored);
  const cudaError_t pending = cudaPeekAtLastError();
  const char* const call = memory.source.kind == memory_kind::pinned ? "cudaFreeHost" : "cudaFree";
  if (const cudaError_t code = free_with_wait(memory))
    log_failed_buffer_release(code, pending, call, created, memory.name);
}

// Queues the free on the buffer's stream. Returns false if that would not follow the allocation: a capture has begun or
// ended since, the context is gone, or the handle now means another stream, as the per-thread one does in another
// thread.
inline bool release_on_stream(const allocation& memory) noexcept {
  const bool is_known = memory.context.id != 0 && joined_record();
  if (is_known && status_of_context(module_driver, memory.context) != 0) return false;
  const context_switch inside(is_known ? memory.context : context_ref{});  // each context has its own default streams
  stream_state now;
  if (is_known && (!query_stream(memory.source.stream, now) || now.id != memory.stream_id)) return false;
  // An invalidated capture takes no more work, and the graph that would have allocated the memory will never run.
  if (now.capture != cudaStreamCaptureStatusNone && now.capture != cudaStreamCaptureStatusActive) return true;
  const cudaError_t pending = cudaPeekAtLastError();
  if (const cudaError_t code = cudaFreeAsync(memory.data, memory.source.stream))
    log_failed_buffer_release(code, pending, "cudaFreeAsync", memory.created, memory.name);
  return true;
}

// A free on a stream does not wait, so it is never deferred. By a later time the stream might be gone.
inline void release_buffer(const allocation& memory) noexcept {
  if (memory.source.stream && !memory.mapped && release_on_stream(memory)) return;
  release_when_idle(release_with_wait, &memory, sizeof memory, memory.created);
}

CUGUARD_DETAIL_COLD_END
