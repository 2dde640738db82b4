// Allocates the memory of a buffer, with or without a fence.
#pragma once

#include <cstring>
#include <cuguard/detail/owners/allocation.hpp>

#include "../record/buffer_names.ipp"
#include "copies.ipp"
#include "fence.ipp"

CUGUARD_DETAIL_COLD_BEGIN

// Copies a name into zeroed memory. A control character becomes a question mark, so that it cannot break a report's
// lines. A name that does not fit is cut between two characters of UTF-8, and ends with three dots.
inline void copy_name(char (&to)[name_capacity], buffer_name name) noexcept {
  std::size_t length = 0;
  for (; length < name_capacity && length < name.limit && name.characters[length] != '\0'; ++length) {
    const char each = name.characters[length];
    to[length] = static_cast<unsigned char>(each) < ' ' || each == '\x7f' ? '?' : each;
  }
  if (length < name_capacity) return;
  length -= sizeof "...";
  while (length > 0 && (to[length] & 0xc0) == 0x80) --length;
  std::memcpy(to + length, "...", sizeof "...");
}

inline failure* bad_count_failure(const allocation& memory, integer count, std::size_t element_bytes) noexcept {
  report out(error_kind::bad_argument, look_up(cudaErrorInvalidValue), memory.created);
  out.line("a buffer cannot have %s%llu elements of %zu bytes", count.sign(), count.magnitude(), element_bytes);
  out.fact("size", "%s%llu", count.sign(), count.magnitude());
  describe_buffer(out, memory.name);
  return refuse(out);
}

inline failure* null_pool_failure(const allocation& memory) noexcept {
  report out(error_kind::bad_argument, look_up(cudaErrorInvalidValue), memory.created);
  out.line("a buffer's memory pool is null");
  describe_buffer(out, memory.name);
  return refuse(out);
}

// What the call that allocates returned, and the name that a report gives it.
struct allocation_result {
  cudaError_t code;
  const char* call;
};

inline failure* allocation_failure(const allocation& memory, allocation_result result) noexcept {
  report out(error_kind::failed_call, consume_status(result.code), memory.created);
  out.bytes_asked = memory.bytes;
  out.asked_for_host_memory = memory.source.kind == memory_kind::pinned;
  const call_details details = details_of_buffer(memory.name);
  describe_failed_runtime_call(out, text().add("%s of %zu bytes", result.call, memory.bytes).c_str(), &details);
  if (memory.source.pool && out.kind == error_kind::out_of_memory)
    out.line("The pool may also have a limit of its own, its maxSize.");
  return out.finish();
}

// Allocates `memory.bytes` bytes of its kind. Only CUDA can make managed memory, or the memory of a given pool or of a
// graph, so those are never fenced.
inline allocation_result try_allocate(allocation& memory, bool is_captured) noexcept {
  const auto [kind, stream, pool] = memory.source;
  if (kind == memory_kind::managed)
    return {cudaMallocManaged(&memory.data, memory.bytes, cudaMemAttachGlobal), "cudaMallocManaged"};
  if (kind == memory_kind::pooled)
    return {cudaMallocFromPoolAsync(&memory.data, memory.bytes, pool, stream), "cudaMallocFromPoolAsync"};

  const fence_mode fence = read_fence_mode(kind == memory_kind::pinned);
  const bool wants_fence = fence != cuguard_detail_fence_off && !is_captured;
  if (kind == memory_kind::pinned) {
    if (wants_fence && can_fence_on_host()) return {allocate_fenced_on_host(memory, fence), "cudaHostRegister"};
    return {cudaMallocHost(&memory.data, memory.bytes), "cudaMallocHost"};
  }
  if (wants_fence) {
    const context_switch inside(memory.context);  // a stream's context need not be the current one
    return {allocate_fenced_on_device(memory, fence), "cuMemCreate"};
  }
  if (stream) return {cudaMallocAsync(&memory.data, memory.bytes, stream), "cudaMallocAsync"};
  return {cudaMalloc(&memory.data, memory.bytes), "cudaMalloc"};
}

// If memory has run out and some releases were deferred, this runs those and tries once more.
inline failure* allocate_buffer(allocation& memory, integer count, std::size_t element_bytes,
                                buffer_name name) noexcept {
  copy_name(memory.name, name);
  if (count.negative() || count.bits > static_cast<std::size_t>(-1) / 2 / element_bytes)
    return bad_count_failure(memory, count, element_bytes);
  if (memory.source.kind == memory_kind::pooled && !memory.source.pool) return null_pool_failure(memory);
  memory.bytes = static_cast<std::size_t>(count.bits) * element_bytes;
  if (memory.bytes == 0) return nullptr;

  const cudaStream_t stream = memory.source.stream;
  launch_in_progress queued;
  if (stream) {
    locate_launch(queued, joined_record(), launch_kind::copy, stream);
    memory.context = queued.context;
    memory.stream_id = queued.stream.id;
  } else {
    run_deferred_releases_if_idle();  // these may wait, which a stream-ordered allocation must not
  }
  const bool is_captured = queued.stream.capture != cudaStreamCaptureStatusNone;
  allocation_result result = try_allocate(memory, is_captured);
  if (result.code == cudaErrorMemoryAllocation && run_deferred_releases()) {
    clear_pending_error(result.code);
    result = try_allocate(memory, is_captured);
  }
  if (result.code != cudaSuccess) return allocation_failure(memory, result);

  if (stream && !memory.mapped) record_use(memory.data, stream);  // the memory exists once the stream has come this far
  const context_info context = stream ? queued.context : current_context(joined_record());
  memory.context = context;
  memory.token = memory.name[0] ? with_name(context.token, memory.name) : context.token;
  return nullptr;
}

CUGUARD_DETAIL_COLD_END

CUGUARD_DETAIL_SOURCE_BEGIN

inline guard_token named_view_token(const allocation& memory) noexcept {
  const guard_token token = view_token(memory.token);
  if (token == memory.token) return token;
  return memory.token ? with_name_of(token, memory.token) : with_name(token, memory.name);  // an empty one has no token
}

CUGUARD_DETAIL_SOURCE_END
