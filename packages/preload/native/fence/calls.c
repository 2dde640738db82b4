// The driver's ways to allocate and free. Each either goes to the fence, or is left to the driver and counted.
#include <errno.h>

#include "fence.h"

static bool is_captured(void* stream) {
  int capture = 0;
  return CALL(cuStreamIsCapturing, stream, &capture) != 0 || capture != 0;
}

// Counts an allocation that the driver has made. A pool or a network says more about it than `reason` does.
static int count_left(int status, enum row reason, uint64_t size) {
  if (status != 0 || size == 0 || !is_fencing()) return status;
  const enum owner owner = owner_of(current_site(NULL));
  tally(owner >= owner_network && reason != row_graph ? row_of_owners + owner : reason, size);
  return 0;
}

// After the driver has run out of memory, gives back what freed buffers still hold.
static bool make_room(int status) {
  if (status != status_out_of_memory || !is_fencing()) return false;
  for (struct heap* heap = first_heap(); heap; heap = heap->next) {
    lock_fence(heap);
    release_idle(heap);
    unlock_fence(heap);
  }
  return true;
}

// If memory is still short and the slack is large, tells the run, whose closing lines then mention it.
static int after_retry(int status) {
  const struct heap* const heap = status == status_out_of_memory ? heap_of(NULL) : NULL;
  if (heap && heap->live.bytes > heap->asked + heap->on_host + heap->total_bytes / 256)
    tally_peak(row_crowded, heap->live.bytes - heap->asked - heap->on_host);
  return status;
}

#define WITH_ROOM(call)                                         \
  __extension__({                                               \
    const int first_status = call;                              \
    make_room(first_status) ? after_retry(call) : first_status; \
  })

// False if the driver is to do it, for the reason given. That includes all bad arguments, so that it refuses them.
static bool try_fence(uint64_t* address, uint64_t size, void* stream, enum row* reason) {
  *reason = row_unsupported;
  if (!address || size == 0 || !is_fencing()) return false;
  const int callers_error = errno;
  struct buffer buffer = {.size = size, .is_stream_ordered = stream != NULL, .allocated = this_moment()};
  buffer.owner = owner_of(buffer.allocated.site);
  if (buffer.owner == owner_network) return false;
  // Whether a plain allocation breaks an open capture is the driver's decision.
  if (!stream && !is_tensor(buffer.owner) && is_capture_open()) return *reason = row_graph, false;
  struct heap* const heap = heap_of(stream);
  if (stream) note_work(stream);
  const bool is_done = heap && size <= heap->total_bytes && allocate_buffer(heap, &buffer, stream) == 0;
  if (is_done) *address = buffer.address;
  if (heap) *reason = row_capacity;
  errno = callers_error;
  return is_done;
}

HOOK(cuMemAlloc_v2, uint64_t* address, size_t size) {
  enum row reason;
  if (try_fence(address, size, NULL, &reason)) return 0;
  return count_left(WITH_ROOM(REAL(cuMemAlloc_v2)(address, size)), reason, size);
}

// The driver rounds a row up to the alignment of textures.
HOOK(cuMemAllocPitch_v2, uint64_t* address, size_t* pitch, size_t width, size_t height, unsigned element) {
  enum { texture_alignment = 14 };
  enum row reason = row_unsupported;
  int device, alignment;
  size_t size;
  if (is_fencing() && pitch && (element == 4 || element == 8 || element == 16) && width < INT32_MAX &&
      CALL(cuCtxGetDevice, &device) == 0 && CALL(cuDeviceGetAttribute, &alignment, texture_alignment, device) == 0) {
    const size_t row = cuguard_detail_round_up(width, (size_t)alignment);
    if (!__builtin_mul_overflow(row, height, &size) && try_fence(address, size, NULL, &reason)) return *pitch = row, 0;
  }
  return count_left(WITH_ROOM(REAL(cuMemAllocPitch_v2)(address, pitch, width, height, element)), reason,
                    width * height);
}

// The pools that are like a device's default one, each with its device's number plus 1. The others may be shared with
// other processes, have a limit, or lie in the host's memory.
static struct table plain_pools;

// The start of a CUmemPoolProps.
struct pool_kind {
  int type, handle_types;
  cuguard_detail_location where;
  void* unused;
  size_t limit;
  unsigned short usage;
};

HOOK(cuMemPoolCreate, void** pool, const struct pool_kind* kind) {
  const int status = REAL(cuMemPoolCreate)(pool, kind);
  if (status != 0 || !is_fencing()) return status;
  const bool is_plain = kind->type == 1 && !kind->handle_types && kind->where.type == 1 && !kind->limit && !kind->usage;
  lock_fence(NULL);
  table_set(&plain_pools, (uintptr_t)*pool, is_plain ? (void*)(intptr_t)(kind->where.number + 1) : NULL);
  unlock_fence(NULL);
  return 0;
}

// A null pool is the current one of the stream's device.
static bool try_fence_in_pool(uint64_t* address, uint64_t size, void* pool, void* stream, enum row* reason) {
  *reason = row_graph;
  if (!is_fencing() || is_captured(stream)) return false;
  const struct heap* const heap = heap_of(stream);
  void* usual;
  *reason = row_unsupported;
  if (!heap || CALL(cuDeviceGetDefaultMemPool, &usual, heap->device) != 0) return false;
  if (!pool && CALL(cuDeviceGetMemPool, &pool, heap->device) != 0) return false;
  lock_fence(NULL);
  const bool is_plain = pool == usual || (intptr_t)table_get(&plain_pools, (uintptr_t)pool) == heap->device + 1;
  unlock_fence(NULL);
  *reason = row_special_pool;
  return is_plain && try_fence(address, size, stream, reason);
}

// Gives -1 if the address is none of the fence's.
static int try_free(uint64_t address, void* stream) {
  if (!address || !is_fencing()) return -1;
  struct pages* const pages = find_live(address);
  if (!pages) return is_fence_address(address) ? status_invalid_value : -1;
  if (stream && is_captured(stream)) return status_invalid_value;  // a graph may free only what a graph allocated
  const int callers_error = errno;
  if (stream) note_work(stream);
  const int status = free_buffer(pages, this_moment(), stream);
  errno = callers_error;
  return status;
}

HOOK(cuMemFree_v2, uint64_t address) {
  const int status = try_free(address, NULL);
  return note_outcome(status < 0 ? REAL(cuMemFree_v2)(address) : status,
                      &(struct failed_call){"cuMemFree_v2", .arguments = {address}});
}

// Fills a stream-ordered allocation that there was no room to fence. A value with every bit set is a NaN too.
static int fill_left(int status, enum row reason, const uint64_t* address, uint64_t size, void* stream) {
  if (status == 0 && reason == row_capacity) CALL(cuMemsetD8Async, *address, 0xff, size, stream);
  return count_left(status, reason, size);
}

#define HOOK_STREAM_ORDERED(allocate, allocate_from, release, null_stream)                                \
  HOOK(allocate, uint64_t* address, size_t size, void* stream) {                                          \
    enum row reason;                                                                                      \
    if (try_fence_in_pool(address, size, NULL, stream ? stream : null_stream, &reason)) return 0;         \
    return fill_left(WITH_ROOM(REAL(allocate)(address, size, stream)), reason, address, size,             \
                     stream ? stream : null_stream);                                                      \
  }                                                                                                       \
  HOOK(allocate_from, uint64_t* address, size_t size, void* pool, void* stream) {                         \
    enum row reason = row_special_pool;                                                                   \
    if (pool && try_fence_in_pool(address, size, pool, stream ? stream : null_stream, &reason)) return 0; \
    return fill_left(WITH_ROOM(REAL(allocate_from)(address, size, pool, stream)), reason, address, size,  \
                     stream ? stream : null_stream);                                                      \
  }                                                                                                       \
  HOOK(release, uint64_t address, void* stream) {                                                         \
    const int status = try_free(address, stream ? stream : null_stream);                                  \
    return note_outcome(status < 0 ? REAL(release)(address, stream) : status,                             \
                        &(struct failed_call){#release, .arguments = {address}});                         \
  }

HOOK_STREAM_ORDERED(cuMemAllocAsync, cuMemAllocFromPoolAsync, cuMemFreeAsync, LEGACY_STREAM)
HOOK_STREAM_ORDERED(cuMemAllocAsync_ptsz, cuMemAllocFromPoolAsync_ptsz, cuMemFreeAsync_ptsz, PER_THREAD_STREAM)

HOOK(cuMemAllocManaged, uint64_t* address, size_t size, unsigned flags) {
  return count_left(REAL(cuMemAllocManaged)(address, size, flags), row_managed, size);
}

HOOK(cuMemCreate, uint64_t* handle, size_t size, const cuguard_detail_page_kind* kind, uint64_t flags) {
  return count_left(WITH_ROOM(REAL(cuMemCreate)(handle, size, kind, flags)), row_own_mapping, size);
}

#define HOOK_ARRAY(name) \
  HOOK(name, void** array, const void* about, unsigned levels) { return WITH_ROOM(REAL(name)(array, about, levels)); }

HOOK_ARRAY(cuArrayCreate_v2)
HOOK_ARRAY(cuArray3DCreate_v2)
HOOK_ARRAY(cuMipmappedArrayCreate)
