// Allocates and frees the memory of device buffers and pinned buffers, with or without a fence.
#pragma once

#include <cuguard/detail/owners/allocation.hpp>

#include "fence.ipp"
#include "waits.ipp"

CUGUARD_DETAIL_COLD_BEGIN

inline failure* bad_count_failure(integer count, std::size_t element_bytes, source_location where) noexcept {
  report out(error_kind::bad_argument, look_up(cudaErrorInvalidValue), where);
  out.line("a buffer cannot have %s%llu elements of %zu bytes", count.sign(), count.magnitude(), element_bytes);
  out.fact("size", "%s%llu", count.sign(), count.magnitude());
  return refuse(out);
}

// What differs between device memory and pinned memory.
struct allocator {
  bool is_on_host;
  const char* plain_call;  // the names that a report gives
  const char* fenced_call;
  cudaError_t (*allocate)(allocation&, fence_mode);
};

// Allocates `count` elements. If memory has run out and some releases were deferred, it runs those and tries once more.
inline failure* allocate_with(const allocator& kind, allocation& memory, integer count, std::size_t element_bytes,
                              source_location where) noexcept {
  if (count.negative() || count.bits > static_cast<std::size_t>(-1) / 2 / element_bytes)
    return bad_count_failure(count, element_bytes, where);
  memory.bytes = static_cast<std::size_t>(count.bits) * element_bytes;
  if (memory.bytes == 0) return nullptr;
  const fence_mode fence = read_fence_mode(kind.is_on_host);
  run_deferred_releases_if_idle();
  cudaError_t code = kind.allocate(memory, fence);
  if (code == cudaErrorMemoryAllocation && run_deferred_releases()) {
    clear_pending_error(code);
    code = kind.allocate(memory, fence);
  }
  if (code == cudaSuccess) {
    const context_info context = current_context(joined_record());
    memory.context = context;
    memory.token = context.token;
    return nullptr;
  }
  report out(error_kind::failed_call, consume_status(code), where);
  out.bytes_asked = memory.bytes;
  out.asked_for_host_memory = kind.is_on_host;
  const char* const call = fence == cuguard_detail_fence_off ? kind.plain_call : kind.fenced_call;
  describe_failed_runtime_call(out, text().add("%s of %zu bytes", call, memory.bytes).c_str());
  return out.finish();
}

inline cudaError_t try_allocate_on_device(allocation& memory, fence_mode fence) noexcept {
  return fence != cuguard_detail_fence_off ? allocate_fenced_on_device(memory, fence)
                                           : cudaMalloc(&memory.data, memory.bytes);
}

inline cudaError_t try_allocate_pinned(allocation& memory, fence_mode fence) noexcept {
  const bool is_fenced = fence != cuguard_detail_fence_off && can_fence_on_host();
  return is_fenced ? allocate_fenced_on_host(memory, fence) : cudaMallocHost(&memory.data, memory.bytes);
}

inline failure* allocate_on_device(allocation& memory, integer count, std::size_t element_bytes,
                                   source_location where) noexcept {
  return allocate_with({false, "cudaMalloc", "cuMemCreate", try_allocate_on_device}, memory, count, element_bytes,
                       where);
}

inline failure* allocate_pinned(allocation& memory, integer count, std::size_t element_bytes,
                                source_location where) noexcept {
  return allocate_with({true, "cudaMallocHost", "cudaHostRegister", try_allocate_pinned}, memory, count, element_bytes,
                       where);
}

inline cudaError_t free_on_device(const allocation& memory) noexcept {
  return memory.mapped ? free_fenced_on_device(memory) : cudaFree(memory.data);
}

inline cudaError_t free_pinned(const allocation& memory) noexcept {
  return memory.mapped ? free_fenced_on_host(memory) : cudaFreeHost(memory.data);
}

CUGUARD_DETAIL_COLD_END
