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

static uint64_t other_work;        // counts the work for streams other than the default one
static struct heap* default_heap;  // the one whose jobs go on the default stream, or null
static uint64_t period = 1;        // pages that carry this number may still have work on the default stream

// Each is known by the stream on which it began.
static struct capture {
  struct capture* next;
  uint64_t stream;
  void* context;
}* captures;

bool is_capture_open(void) { return __atomic_load_n(&captures, __ATOMIC_RELAXED) != NULL; }

static void remove_capture(struct capture** link) {
  struct capture* const capture = *link;
  __atomic_store_n(link, capture->next, __ATOMIC_RELAXED);
  free(capture);
}

// An error means that the context is lost, and nothing is running.
static bool poll(void* event, double patience) {
  const double limit = patience > 0 ? seconds_now() + patience : 0;
  while (CALL(cuEventQuery, event) == status_not_ready) {
    if (patience == 0 || seconds_now() > limit) return false;
    sched_yield();
  }
  return true;
}

void forget_work(void* context) {
  for (struct capture** link = &captures; *link;) {
    if ((*link)->context == context)
      remove_capture(link);
    else
      link = &(*link)->next;
  }
  if (!default_heap || default_heap->context != context) return;
  drop_jobs();
  __atomic_store_n(&default_heap, NULL, __ATOMIC_SEQ_CST);
}

void note_jobs(struct heap* heap, void* stream) {
  if (stream == LEGACY_STREAM && default_heap == heap) CALL(cuEventRecord, heap->default_stream_event, stream);
}

// It waits for the last job only. What the program queued after that may itself be waiting for the other stream.
void leave_default_stream(void) {
  void* popped;
  if (!default_heap) return;
  CALL(cuCtxPushCurrent_v2, default_heap->context);
  run_jobs();
  CALL(cuEventSynchronize, default_heap->default_stream_event);
  CALL(cuCtxPopCurrent_v2, &popped);
  ++period;
  __atomic_store_n(&default_heap, NULL, __ATOMIC_SEQ_CST);
}

// This sets default_heap and then reads other_work, and note_work raises other_work and then reads default_heap.
// So if another thread starts work on a second stream meanwhile, at least one of the two notices.
static bool enter_default_stream(struct heap* heap) {
  if (!is_only_heap(heap) || __atomic_load_n(&other_work, __ATOMIC_SEQ_CST) != heap->work_at_checkpoint) return false;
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
  return is_tensor(owner) && default_heap == heap ? LEGACY_STREAM : heap->stream;
}

void start_job(struct pages* pages, void* stream) {
  run_jobs();
  pages->period = 0;
  pages->is_event_pending =
      stream != pages->heap->stream && (pages->event || CALL(cuEventCreate, &pages->event, no_timing) == 0) &&
      CALL(cuEventRecord, pages->event, stream) == 0 && CALL(cuStreamGetId, stream, &pages->stream_id) == 0;
  if (!pages->is_event_pending) CALL(cuStreamSynchronize, stream);
}

void tie_to_default_stream(struct pages* pages) { pages->period = period; }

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
  if (CALL(cuCtxRecordEvent, heap->context, heap->checkpoint_event) != 0) CALL(cuCtxSynchronize, );
}

void drain(struct heap* heap, double patience) {
  while (default_heap != heap && !is_capture_open()) {
    if (heap->checkpoints_passed < heap->checkpoints_set && !poll(heap->checkpoint_event, patience)) return;
    heap->checkpoints_passed = heap->checkpoints_set;
    if (enter_default_stream(heap)) break;
    erase_drained(heap, heap->checkpoints_passed, heap->stream);
    if (!heap->draining.first) return;
    set_checkpoint(heap);
  }
  if (default_heap == heap) erase_drained(heap, UINT64_MAX, LEGACY_STREAM);
}

static bool has_event_passed(struct pages* pages, double patience) {
  if (pages->is_event_pending && poll(pages->event, patience)) pages->is_event_pending = false;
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
  if (!poll(pages->heap->default_stream_event, patience)) return false;
  ++period;
  return true;
}

// While any capture is open, the default stream and the context's event are out of bounds.

static uint64_t key_of(void* stream) {
  return !stream || stream == PER_THREAD_STREAM ? (uint64_t)thread_id() << 48 | 1 : (uintptr_t)stream;
}

// Records that a capture has begun or ended on a stream. False if the record already said so.
static bool set_capture(void* stream, bool is_open) {
  if (!is_fencing()) return false;
  void* const context = is_open ? context_of(NULL) : NULL;
  lock_fence(NULL);
  struct capture **link = &captures, *added;
  while (*link && (*link)->stream != key_of(stream)) link = &(*link)->next;
  const bool is_change = (*link != NULL) != is_open;
  if (is_change && !is_open) remove_capture(link);
  if (is_change && is_open && (added = malloc(sizeof *added))) {
    *added = (struct capture){NULL, key_of(stream), context};
    __atomic_store_n(link, added, __ATOMIC_RELAXED);
  }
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
