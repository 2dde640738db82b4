// Allocates and frees buffers: which pages each gets, and what becomes of them afterwards.
#include "fence.h"

enum { most_idle_pages = 1024, least_spare_bytes = 256 << 20, resting_bytes = 32 << 20, resting_count = 16 };
enum { checks_ahead = 4 };

static struct table live;  // by a buffer's address

static uint64_t wasted_bytes(const struct heap* heap) { return heap->live.bytes - heap->asked; }

// How much may be held for reuse, beyond the most that has been live.
static uint64_t spare_bytes(const struct heap* heap) {
  return heap->most_asked > least_spare_bytes ? heap->most_asked : least_spare_bytes;
}

// A small buffer takes a whole page, where CUDA would pack it with others. That may use a ninth of the free memory.
static bool can_fence(struct heap* heap, uint64_t size) {
  if (!heap->page_size) return false;
  return 2 * size >= heap->page_size || wasted_bytes(heap) + heap->page_size <= free_bytes_of(heap) / 8;
}

// The latest frees are left to rest, since their pointers are the most likely to be used again by mistake.
static const struct pages* first_resting(const struct heap* heap) {
  const struct pages* first = NULL;
  uint64_t bytes = 0, count = 0;
  for (const struct pages* pages = heap->idle.last; pages; pages = pages->previous) {
    if ((bytes += pages->size) > resting_bytes || ++count > resting_count) break;
    first = pages;
  }
  return first;
}

// A launch for each new tensor would slow a training step. So the launch that rechecks `taken` also rechecks the next
// few idle pages of that size, and later tensors get those with no launch.
static void recheck_ahead(const struct pages* taken, const struct pages* end) {
  unsigned left = checks_ahead;
  for (struct pages* pages = taken->next; pages != end && left > 0; pages = pages->next) {
    if (pages->size != taken->size || pages->is_rechecked || pages->is_shared || !is_usable_on(pages, LEGACY_STREAM))
      continue;
    queue_job(pages, job_recheck, LEGACY_STREAM);
    tie_to_default_stream(pages);
    pages->is_rechecked = true;
    --left;
  }
}

// The closest fit, and of those the oldest.
static struct pages* take_idle(struct heap* heap, const struct buffer* buffer, bool is_fenced, void* stream) {
  const uint64_t size = is_fenced ? cuguard_detail_round_up(buffer->size, heap->page_size) : buffer->size;
  const struct pages* const end = first_resting(heap);
  struct pages* best = NULL;
  for (struct pages* pages = heap->idle.first; pages != end && (!best || best->size != size); pages = pages->next) {
    const bool fits = pages->band ? is_fenced && pages->size >= size && pages->size <= size + size / 2
                                  : !is_fenced && pages->size == size;
    if (fits && !pages->is_shared && (!best || pages->size < best->size) && is_usable_on(pages, stream)) best = pages;
  }
  if (!best || best->is_rechecked) return best;
  queue_job(best, job_recheck, stream);
  if (stream == LEGACY_STREAM && !buffer->is_stream_ordered) recheck_ahead(best, end);
  return best;
}

static struct pages* take_new(struct heap* heap, const struct buffer* buffer, bool is_fenced) {
  const uint64_t size = buffer->size;
  const double start = seconds_now();
  struct pages* const pages = is_fenced ? map_pages(heap, cuguard_detail_round_up(size, heap->page_size), 0) : NULL;
  if (pages) charge_mapping(seconds_now() - start);
  // An ordinary allocation would end with its context, and a stream-ordered one must not.
  return pages || buffer->is_stream_ordered ? pages : allocate_ordinary(heap, size);
}

// The GPU is full, but would not be without the fence. So as much as the fence wastes is made up by the host's memory.
static struct pages* take_from_host(struct heap* heap, uint64_t size) {
  if (!heap->page_size || wasted_bytes(heap) < heap->on_host + heap->page_size) return NULL;
  const uint64_t whole = cuguard_detail_round_up(size, heap->page_size);
  const uint64_t owed = (wasted_bytes(heap) - heap->on_host) / heap->page_size * heap->page_size;
  struct pages* const pages = map_pages(heap, whole, whole < owed ? whole : owed);
  if (pages) tally(row_on_host, pages->on_host);
  return pages;
}

static struct pages* take_pages(struct heap* heap, const struct buffer* buffer, void* stream) {
  const uint64_t size = buffer->size;
  const bool is_fenced = can_fence(heap, size);
  if (!is_fenced && buffer->is_stream_ordered) return NULL;
  struct pages* pages = take_idle(heap, buffer, is_fenced, stream);
  if (pages) return pages;
  if (!(pages = take_new(heap, buffer, is_fenced))) {
    release_idle(heap);
    pages = take_new(heap, buffer, is_fenced);
  }
  if (!pages) pages = take_from_host(heap, size);
  if (pages) queue_job(pages, job_fill, stream);
  return pages;
}

// Waits for the GPU when too many freed tensors are still draining. If a second's wait does not help, the GPU may be
// waiting for this very thread, so the limit is raised instead.
static void limit_draining(struct heap* heap) {
  if (heap->draining_limit < spare_bytes(heap) / 2) heap->draining_limit = spare_bytes(heap) / 2;
  drain(heap, heap->draining.bytes > heap->draining_limit ? 1 : 0);
  if (heap->draining.bytes > heap->draining_limit) heap->draining_limit *= 2;
}

static void give_to_program(struct pages* pages, struct buffer* buffer) {
  static uint32_t serial;
  struct heap* const heap = pages->heap;
  buffer->serial = ++serial;
  buffer->address = pages->start;
  if (pages->band) buffer->address += cuguard_detail_fenced_offset(fence_mode, buffer->size, pages->size);
  buffer->earlier = pages->list == &heap->idle ? pages->buffer.serial : 0;
  // pools.py turns the pool on for Python's captures, so an open capture here was begun by C++ code.
  buffer->is_kept = buffer->owner == owner_torch_tensor && is_capture_open();
  remember_buffer(&pages->buffer);
  pages->buffer = *buffer;
  pages->is_rechecked = false;
  move_pages(pages, &heap->live);
  table_set(&live, buffer->address, pages);
  heap->asked += buffer->size;
  if (heap->asked > heap->most_asked) heap->most_asked = heap->asked;
  if (heap->live.bytes > heap->most_live) heap->most_live = heap->live.bytes;
  tally(pages->band ? row_fenced : heap->page_size ? row_capacity : row_unsupported, buffer->size);
  if (buffer->owner >= owner_torch_pool) tally(row_of_owners + buffer->owner, buffer->size);
  tally_peak(row_most_asked, heap->asked);
  tally_peak(row_most_held, heap->live.bytes + heap->draining.bytes + heap->idle.bytes);
}

int allocate_buffer(struct heap* heap, struct buffer* buffer, void* stream) {
  lock_fence(heap);
  if (is_tensor(buffer->owner) || heap->draining.first) limit_draining(heap);
  if (!stream) stream = stream_for_jobs(heap, buffer->owner);
  struct pages* const pages = take_pages(heap, buffer, stream);
  int status = !pages ? status_out_of_memory : pages->is_rechecked ? 0 : run_jobs();
  if (status == 0 && stream == heap->stream) status = CALL(cuStreamSynchronize, stream);
  if (status == 0) give_to_program(pages, buffer);
  if (status != 0 && pages) release_pages(pages);
  report_damage(heap);
  unlock_fence(heap);
  return status;
}

struct pages* find_live(uint64_t address) {
  lock_fence(NULL);
  struct pages* const pages = table_get(&live, address);
  unlock_fence(NULL);
  return pages;
}

// A free waits for the GPU, fails during another stream's capture, and gives an earlier fault. Programs count on all of
// that, so the driver is given a token allocation to free. The GPU may be too full for one.
static int free_a_token(struct heap* heap) {
  uint64_t token;
  void* popped;
  lock_fence(heap);
  const bool has_token = CALL(cuMemAlloc_v2, &token, 1) == 0;
  unlock_fence(heap);
  CALL(cuCtxPushCurrent_v2, heap->context);
  const int status = has_token ? CALL(cuMemFree_v2, token) : CALL(cuCtxSynchronize, );
  CALL(cuCtxPopCurrent_v2, &popped);
  return status;
}

// True if it has released them.
static bool try_to_unmap(struct pages* pages, double patience) {
  const double start = seconds_now();
  struct heap* const heap = pages->heap;
  if (pages->list == &heap->draining) drain(heap, patience);
  const bool is_unused = pages->list == &heap->idle && await_pages(pages, patience);
  if (is_unused) release_pages(pages);
  charge_unmapping(seconds_now() - start, is_unused);
  return is_unused;
}

static void retire(struct pages* pages, bool has_waited, void* stream) {
  struct heap* const heap = pages->heap;
  if (has_waited) stream = heap->stream;
  if (!stream) {
    pages->checkpoint = heap->checkpoints_set + 1;
    move_pages(pages, &heap->draining);
    drain(heap, 0);
  } else {
    queue_job(pages, job_erase, stream);
    move_pages(pages, &heap->idle);
    start_job(pages, stream);
  }
  if (!pages->band) {
    if (has_waited) release_pages(pages);
    return;
  }
  const uint64_t size = pages->buffer.size;
  const double patience = pages->is_shared ? 1 : time_to_unmap(&pages->buffer);
  tally(patience > 0 && try_to_unmap(pages, patience) ? row_unmapped : row_poisoned, size);
}

// A training step frees most of its memory at its end, and needs it all again for the next.
static bool has_too_much_idle(struct heap* heap) {
  const struct list* const idle = &heap->idle;
  return idle->count > most_idle_pages || heap->live.bytes + idle->bytes > heap->most_live + spare_bytes(heap) ||
         (idle->bytes > least_spare_bytes && idle->bytes > free_bytes_of(heap));
}

static void trim_idle(struct heap* heap) {
  while (has_too_much_idle(heap) && try_to_unmap(heap->idle.first, 0.25)) continue;
}

static void note_freed(struct pages* pages, struct moment when) {
  table_set(&live, pages->buffer.address, NULL);
  pages->buffer.is_freed = true;
  pages->buffer.freed = when;
  pages->heap->asked -= pages->buffer.size;
}

// For a stream-ordered buffer whose context has ended.
static int free_orphan(struct pages* pages, struct moment when, uint64_t address) {
  lock_fence(NULL);
  const bool is_live = table_get(&live, address) == pages;
  if (is_live) {
    note_freed(pages, when);
    release_pages(pages);
  }
  unlock_fence(NULL);
  return is_live ? 0 : status_invalid_value;
}

int free_buffer(struct pages* pages, struct moment when, void* stream) {
  lock_fence(NULL);
  struct heap* const heap = pages->heap;
  const struct buffer buffer = pages->buffer;
  unlock_fence(NULL);
  if (!heap) return status_invalid_value;
  // The fence's jobs cannot go on a stream of another context.
  const bool is_foreign = stream && context_of(stream) != heap->context;
  const bool is_plain = !stream && !is_tensor(buffer.owner) && !buffer.is_stream_ordered;
  const int status = is_foreign ? CALL(cuStreamSynchronize, stream) : is_plain ? free_a_token(heap) : 0;
  if (status != 0) return status;
  if (!heap->context) return free_orphan(pages, when, buffer.address);

  lock_fence(heap);
  const bool is_live = table_get(&live, buffer.address) == pages;
  if (is_live && !buffer.is_kept) {
    note_freed(pages, when);
    retire(pages, is_foreign || is_plain, stream);
    trim_idle(heap);
  }
  report_damage(heap);
  unlock_fence(heap);
  return is_live ? 0 : status_invalid_value;
}

void release_idle(struct heap* heap) {
  enum { patience = 30 };
  drain(heap, patience);
  while (heap->idle.first && await_pages(heap->idle.first, patience)) release_pages(heap->idle.first);
}

void release_heap(struct heap* heap, struct moment when) {
  for (struct pages *pages = heap->live.first, *next; pages; pages = next) {
    next = pages->next;
    if (pages->buffer.is_stream_ordered) continue;
    note_freed(pages, when);
    release_pages(pages);
  }
  while (heap->draining.first) release_pages(heap->draining.first);
  while (heap->idle.first) release_pages(heap->idle.first);
}
