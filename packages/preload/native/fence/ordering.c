// Keeps the fence's jobs in order with the program's work, when a free does not wait for that work.
//
// - A stream-ordered free puts its job on its stream, and an event tells when that is done.
// - A tensor's free names no stream, and any stream may be using it. So its pages drain until a checkpoint, which is an
//   event that follows all the work in the context.
// - Most scripts use the default stream alone. While that is so, the jobs simply go on that stream, and pages are used
//   again at once. The first work for another stream ends such a period, and waits for those jobs.
#include <sched.h>
#include <stdlib.h>

#include "fence.h"

enum { no_timing = 2 };

static uint64_t other_work;        // counts the work for streams other than the default one
static struct heap* default_heap;  // the one whose jobs go on the default stream, or null
static uint64_t period = 1;        // pages that carry this number may still have work on the default stream

static struct table captures;  // has each stream on which one began
static unsigned capture_count;

bool is_capture_open(void) { return __atomic_load_n(&capture_count, __ATOMIC_RELAXED) > 0; }

// `query` is cuEventQuery or cuStreamQuery. An error means that the context is lost, and nothing is running.
static bool poll(int (*query)(void*), void* object, double patience) {
  const double limit = patience > 0 ? seconds_now() + patience : 0;
  while (query(object) == status_not_ready) {
    if (patience == 0 || seconds_now() > limit) return false;
    sched_yield();
  }
  return true;
}

void forget_default_stream(struct heap* heap) {
  drop_jobs(heap);
  if (default_heap == heap) __atomic_store_n(&default_heap, NULL, __ATOMIC_SEQ_CST);
}

void leave_default_stream(void) {
  void* popped;
  if (!default_heap) return;
  CALL(cuCtxPushCurrent_v2, default_heap->context);
  run_jobs();
  CALL(cuStreamSynchronize, LEGACY_STREAM);
  CALL(cuCtxPopCurrent_v2, &popped);
  ++period;
  __atomic_store_n(&default_heap, NULL, __ATOMIC_SEQ_CST);
}

// The store comes before the second look at the count, and note_work does the two the other way round.
static bool enter_default_stream(struct heap* heap) {
  const bool is_alone = first_heap() == heap && !heap->next;
  if (!is_alone || __atomic_load_n(&other_work, __ATOMIC_SEQ_CST) != heap->work_at_checkpoint) return false;
  __atomic_store_n(&default_heap, heap, __ATOMIC_SEQ_CST);
  if (__atomic_load_n(&other_work, __ATOMIC_SEQ_CST) == heap->work_at_checkpoint) return true;
  __atomic_store_n(&default_heap, NULL, __ATOMIC_SEQ_CST);
  return false;
}

void note_work(void* stream) {
  if (!is_fence_wanted()) return;
  if (stream != LEGACY_STREAM) __atomic_add_fetch(&other_work, 1, __ATOMIC_SEQ_CST);
  struct heap* const heap = __atomic_load_n(&default_heap, __ATOMIC_SEQ_CST);
  if (!heap || (stream == LEGACY_STREAM && !has_queued_jobs()) || !is_fencing()) return;
  lock_fence(heap);
  stream == LEGACY_STREAM ? (void)run_jobs() : leave_default_stream();
  unlock_fence(heap);
}

void* stream_for_jobs(struct heap* heap, enum owner owner) {
  return owner == owner_tensor && default_heap == heap ? LEGACY_STREAM : heap->stream;
}

void start_job(struct pages* pages, void* stream) {
  run_jobs();
  pages->period = 0;
  pages->is_event_pending =
      stream != pages->heap->stream && (pages->event || CALL(cuEventCreate, &pages->event, no_timing) == 0) &&
      CALL(cuEventRecord, pages->event, stream) == 0 && CALL(cuStreamGetId, stream, &pages->stream_id) == 0;
  if (!pages->is_event_pending) CALL(cuStreamSynchronize, stream);
}

static void erase_drained(struct heap* heap, uint64_t checkpoint, void* stream) {
  struct pages* pages;
  if (!heap->draining.first || heap->draining.first->checkpoint > checkpoint) return;
  while ((pages = heap->draining.first) && pages->checkpoint <= checkpoint) {
    queue_job(pages, job_erase, stream);
    pages->period = stream == LEGACY_STREAM ? period : 0;
    pages->is_event_pending = false;
    move_pages(pages, &heap->idle);
  }
  if (stream != LEGACY_STREAM && run_jobs() == 0) CALL(cuStreamSynchronize, stream);
}

// A driver before CUDA 12.5 has no event for a whole context, so there this waits as cudaFree does.
static void set_checkpoint(struct heap* heap) {
  heap->work_at_checkpoint = __atomic_load_n(&other_work, __ATOMIC_SEQ_CST);
  ++heap->checkpoints_set;
  if (!heap->checkpoint_event) CALL(cuEventCreate, &heap->checkpoint_event, no_timing);
  if (CALL(cuCtxRecordEvent, heap->context, heap->checkpoint_event) != 0) CALL(cuCtxSynchronize, );
}

void drain(struct heap* heap, double patience) {
  while (default_heap != heap && !is_capture_open()) {
    if (heap->checkpoints_passed < heap->checkpoints_set &&
        !poll(driver.cuEventQuery, heap->checkpoint_event, patience))
      return;
    heap->checkpoints_passed = heap->checkpoints_set;
    if (enter_default_stream(heap)) break;
    erase_drained(heap, heap->checkpoints_passed, heap->stream);
    if (!heap->draining.first) return;
    set_checkpoint(heap);
  }
  if (default_heap == heap) erase_drained(heap, UINT64_MAX, LEGACY_STREAM);
}

static bool has_event_passed(struct pages* pages, double patience) {
  if (pages->is_event_pending && poll(driver.cuEventQuery, pages->event, patience)) pages->is_event_pending = false;
  return !pages->is_event_pending;
}

bool is_usable_on(struct pages* pages, void* stream) {
  uint64_t id;
  if (pages->period == period) return stream == LEGACY_STREAM;
  if (pages->is_event_pending && CALL(cuStreamGetId, stream, &id) == 0 && id == pages->stream_id) return true;
  return has_event_passed(pages, 0);
}

bool await_pages(struct pages* pages, double patience) {
  if (pages->period != period) return has_event_passed(pages, patience);
  run_jobs();
  if (!poll(driver.cuStreamQuery, LEGACY_STREAM, patience)) return false;
  ++period;
  return true;
}

// While any capture is open, the default stream and the context's event are out of bounds.

static uint64_t key_of(void* stream) {
  return !stream || stream == PER_THREAD_STREAM ? (uint64_t)thread_id() << 48 | 1 : (uintptr_t)stream;
}

// False if it was so already.
static bool set_capture(void* stream, bool is_open) {
  if (!is_fencing()) return false;
  lock_fence(NULL);
  const bool is_change = (table_get(&captures, key_of(stream)) != NULL) != is_open;
  if (is_change && table_set(&captures, key_of(stream), is_open ? &captures : NULL))
    __atomic_store_n(&capture_count, is_open ? capture_count + 1 : capture_count - 1, __ATOMIC_RELAXED);
  if (is_open) leave_default_stream();
  unlock_fence(NULL);
  return is_change;
}

void forget_capture(void* stream) { set_capture(stream, false); }

#define HOOK_BEGIN(name)                                                  \
  HOOK(name, void* stream, void* a, void* b, void* c, void* d, void* e) { \
    const bool is_new = set_capture(stream, true);                        \
    const int status = REAL(name)(stream, a, b, c, d, e);                 \
    if (status != 0 && is_new) forget_capture(stream);                    \
    return status;                                                        \
  }

// A capture that was invalidated ends with an error. One that another thread began does not end at all.
#define HOOK_END(name)                                  \
  HOOK(name, void* stream, void** graph) {              \
    enum { wrong_thread = 908 };                        \
    const int status = REAL(name)(stream, graph);       \
    if (status != wrong_thread) forget_capture(stream); \
    return status;                                      \
  }

HOOK_BEGIN(cuStreamBeginCapture)
HOOK_BEGIN(cuStreamBeginCapture_ptsz)
HOOK_BEGIN(cuStreamBeginCapture_v2)
HOOK_BEGIN(cuStreamBeginCapture_v2_ptsz)
HOOK_BEGIN(cuStreamBeginCaptureToGraph)
HOOK_BEGIN(cuStreamBeginCaptureToGraph_ptsz)
HOOK_END(cuStreamEndCapture)
HOOK_END(cuStreamEndCapture_ptsz)
