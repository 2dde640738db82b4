// Starts and ends the fence in each context.
#include <pthread.h>
#include <stdlib.h>
#include <time.h>

#include "fence.h"

cuguard_detail_fence_mode fence_mode;
cuguard_detail_paging paging;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct heap* heaps;  // none is ever freed, so the list is read without the lock
static bool has_green_contexts;
static int callers_capture_mode = -1;

__attribute__((constructor)) static void read_mode(void) {
  const cuguard_detail_fence_mode mode = cuguard_detail_fence_named(getenv(CUGUARD_DETAIL_RUN_FENCE_VARIABLE));
  if (mode != cuguard_detail_fence_unknown) fence_mode = mode;
}

bool is_fence_wanted(void) { return fence_mode != cuguard_detail_fence_off; }
bool is_fencing(void) { return is_fence_wanted() && is_recording(); }

struct heap* first_heap(void) { return __atomic_load_n(&heaps, __ATOMIC_ACQUIRE); }

// The fence's calls would invalidate a capture that is under way, unless this thread's mode is relaxed.
static void enter_heap(struct heap* heap) {
  CALL(cuCtxPushCurrent_v2, heap->context);
  callers_capture_mode = is_capture_open() ? relaxed_capture : -1;
  if (callers_capture_mode >= 0) CALL(cuThreadExchangeStreamCaptureMode, &callers_capture_mode);
}

void lock_fence(struct heap* heap) {
  pthread_mutex_lock(&lock);
  if (heap) enter_heap(heap);
}

void unlock_fence(struct heap* heap) {
  void* popped;
  if (heap && callers_capture_mode >= 0) CALL(cuThreadExchangeStreamCaptureMode, &callers_capture_mode);
  if (heap) CALL(cuCtxPopCurrent_v2, &popped);
  pthread_mutex_unlock(&lock);
}

bool try_lock_fence(double seconds) {
  const double limit = seconds_now() + seconds;
  while (pthread_mutex_trylock(&lock) != 0) {
    if (seconds_now() > limit) return false;
    nanosleep(&(struct timespec){.tv_nsec = 100000}, NULL);
  }
  return true;
}

static bool has_feature(int device, int attribute) {
  int value = 0;
  return CALL(cuDeviceGetAttribute, &value, attribute, device) == 0 && value;
}

bool find_paging(void) {
#define FIND(name, symbol, ...)                                                       \
  __atomic_store_n((void**)&paging.name, driver_function(#symbol), __ATOMIC_RELAXED); \
  if (!paging.name) return false;
  CUGUARD_DETAIL_PAGE_FUNCTIONS(FIND)
  return true;
}

// Its context is current. The pages are of a kind that can later be shared with a process or a network card.
static bool start_heap(struct heap* heap) {
  enum { can_export = 103, can_use_networks = 110, non_blocking = 1, highest_priority = -100 };
  uint64_t anchor;
  if (CALL(cuCtxGetDevice, &heap->device) != 0) return false;
  heap->kind = (cuguard_detail_page_kind){.type = 1,
                                          .handle_types = has_feature(heap->device, can_export),
                                          .where = {1, heap->device},
                                          .is_for_networks = has_feature(heap->device, can_use_networks)};
  if (!find_paging() || paging.page_size(&heap->page_size, &heap->kind, 0) != 0) heap->page_size = 0;
  // The anchor keeps a block of the driver's alive, so that the tokens in buffers.c are quick to allocate.
  return CALL(cuMemGetInfo_v2, &heap->free_bytes, &heap->total_bytes) == 0 && CALL(cuMemAlloc_v2, &anchor, 1) == 0 &&
         CALL(cuStreamCreateWithPriority, &heap->stream, non_blocking, highest_priority) == 0 &&
         CALL(cuEventCreate, &heap->checkpoint_event, no_timing) == 0 &&
         CALL(cuEventCreate, &heap->default_stream_event, no_timing) == 0 && load_pattern_kernel(heap);
}

static struct heap* find_heap(void* context) {
  struct heap* heap = first_heap();
  while (heap && heap->context != context) heap = heap->next;
  return heap;
}

// Loading the kernel takes the loader's lock, so two threads may both start a heap. The first to finish wins.
static struct heap* add_heap(void* context, uint64_t id) {
  struct heap* const fresh = calloc(1, sizeof *fresh);
  int mode = relaxed_capture;
  if (!fresh || CALL(cuCtxPushCurrent_v2, context) != 0) return free(fresh), NULL;
  *fresh = (struct heap){.context = context, .context_id = id};
  CALL(cuThreadExchangeStreamCaptureMode, &mode);
  if (!start_heap(fresh)) NOTE_ONCE("unfenced", 0);
  CALL(cuThreadExchangeStreamCaptureMode, &mode);
  CALL(cuCtxPopCurrent_v2, &context);

  lock_fence(NULL);
  struct heap* heap = find_heap(fresh->context);
  if (!heap) {
    leave_default_stream();
    fresh->next = heaps;
    __atomic_store_n(&heaps, heap = fresh, __ATOMIC_RELEASE);
  }
  unlock_fence(NULL);
  if (heap != fresh) free(fresh);
  return heap;
}

// A green context has a default stream of its own, but its memory is the primary context's.
HOOK(cuGreenCtxCreate, void** green, void* resources, int device, unsigned flags) {
  if (is_fencing()) {
    lock_fence(NULL);
    __atomic_store_n(&has_green_contexts, true, __ATOMIC_RELAXED);
    leave_default_stream();
    unlock_fence(NULL);
  }
  return REAL(cuGreenCtxCreate)(green, resources, device, flags);
}

bool is_only_heap(const struct heap* heap) { return heaps == heap && !heap->next && !has_green_contexts; }

void* context_of(void* stream) {
  void *context = NULL, *green = NULL;
  int device;
  if (__atomic_load_n(&has_green_contexts, __ATOMIC_RELAXED)) CALL(cuStreamGetGreenCtx, stream, &green);
  if (green) return CALL(cuCtxGetDevice, &device) == 0 ? primary_of(device) : NULL;
  stream ? CALL(cuStreamGetCtx, stream, &context) : CALL(cuCtxGetCurrent, &context);
  return context;
}

struct heap* heap_of(void* stream) {
  void* const context = context_of(stream);
  uint64_t id;
  if (!context || CALL(cuCtxGetId, context, &id) != 0) return NULL;
  struct heap* heap = find_heap(context);
  if (heap && heap->context_id != id) end_fence_in(context);
  if (!heap || heap->context_id != id) heap = add_heap(context, id);
  return heap && heap->kernel ? heap : NULL;
}

void end_fence_in(void* context) {
  if (!is_fencing()) return;
  const struct moment when = this_moment();
  lock_fence(NULL);
  forget_work(context);
  struct heap** link = &heaps;
  while (*link && (*link)->context != context) link = &(*link)->next;
  struct heap* const heap = *link;
  if (heap) {
    __atomic_store_n(link, heap->next, __ATOMIC_RELEASE);
    heap->context = NULL;
    release_heap(heap, when);
  }
  unlock_fence(NULL);
}

void visit_fenced_contexts(void (*visit)(void*)) {
  for (const struct heap* heap = is_fence_wanted() ? first_heap() : NULL; heap && is_fencing(); heap = heap->next)
    visit(heap->context);
}

static void inspect(const struct list* list, enum job_kind kind) {
  for (struct pages* pages = list->first; pages; pages = pages->next) {
    if (kind == job_recheck || pages->size != pages->buffer.size) queue_job(pages, kind, pages->heap->stream);
  }
}

// Another thread may have queued jobs since the caller's wait, so this waits again with the lock held.
void inspect_fence_in(void* context) {
  struct heap* const heap = is_fencing() ? find_heap(context) : NULL;
  if (!heap || !heap->kernel || !try_lock_fence(2)) return;
  enter_heap(heap);
  leave_default_stream();
  if (!is_capture_open() && CALL(cuCtxSynchronize, ) == 0) {
    inspect(&heap->live, job_inspect);
    inspect(&heap->draining, job_inspect);
    inspect(&heap->idle, job_recheck);
    if (run_jobs() == 0) CALL(cuStreamSynchronize, heap->stream);
  }
  report_damage(heap);
  unlock_fence(heap);
}

size_t free_bytes_of(struct heap* heap) {
  const double now = seconds_now();
  if (now - heap->free_bytes_time > 0.5) {
    CALL(cuMemGetInfo_v2, &heap->free_bytes, &heap->total_bytes);
    heap->free_bytes_time = now;
  }
  return heap->free_bytes;
}

void move_pages(struct pages* pages, struct list* list) {
  struct list* const old = pages->list;
  if (old) {
    *(pages->previous ? &pages->previous->next : &old->first) = pages->next;
    *(pages->next ? &pages->next->previous : &old->last) = pages->previous;
    --old->count;
    old->bytes -= pages->size;
  }
  pages->list = list;
  pages->next = NULL;
  pages->previous = list ? list->last : NULL;
  if (!list) return;
  *(list->last ? &list->last->next : &list->first) = pages;
  list->last = pages;
  ++list->count;
  list->bytes += pages->size;
}
