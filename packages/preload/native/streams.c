// Each stream's recent launches, and how far the GPU has got with them.
//
// A mark has the stream write a number to the host's memory, which can still be read after a fault. Marks divide a
// stream's launches into segments, and the last number written tells which segment was running. The dump tells which
// kernel. So a mark is needed only before a kernel that is already in the segment from another of the user's lines:
//
//   add from line 1, mul from line 2, add from line 1, MARK, add from line 3
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include "fence/hooks.h"
#include "record.h"

enum { stream_capacity = 256, launch_capacity = 2048, longest_segment = 256, place_count = 4096, page_size = 1 << 16 };
static const uint64_t being_queued = UINT64_MAX >> 12;  // a time that no wait covers, and JSON can hold

struct context {
  struct context* next;
  uint64_t id;
  volatile uint32_t* marks;  // one for each stream, or null
  uint64_t marks_on_device;
  uint64_t waited;  // the time at which its latest finished wait began
};

struct stream {
  pthread_mutex_t lock;
  uint64_t id;
  unsigned index;
  const char* name;  // of a default stream, or null
  struct context* context;
  uint64_t waited, used;
  uint32_t segment;
  uint64_t count, segment_start;  // both count launches
  uint64_t places[place_count];   // by a hash of a kernel's name: the count just after its latest launch
  struct launch* queuing;
  bool is_queuing_new;
  uint64_t *taken_place, earlier_count;  // to take a new entry back, if its launch is refused
  struct launch launches[launch_capacity];
};

static pthread_mutex_t list_lock = PTHREAD_MUTEX_INITIALIZER;
static struct stream* streams[stream_capacity];
static struct context* contexts;
static uint64_t now;
static bool has_unseen_launches;

void note_unseen_launch(void) { __atomic_store_n(&has_unseen_launches, true, __ATOMIC_RELAXED); }

uint64_t launch_time(void) { return __atomic_load_n(&now, __ATOMIC_SEQ_CST); }

// The order matters: to ask for the id of a stream that is being captured would invalidate the capture.
bool identify_stream(void* handle, uint64_t* id) {
  int capture = 0;
  *id = 0;
  return CALL(cuStreamIsCapturing, handle, &capture) == 0 && (capture != 0 || CALL(cuStreamGetId, handle, id) == 0);
}

// Pinning memory would invalidate another thread's capture, unless this thread's mode is relaxed.
static void pin_marks(struct context* context) {
  enum { portable_and_mapped = 3 };
  void* const marks = mmap(NULL, page_size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  int mode = relaxed_capture;
  if (marks == MAP_FAILED || CALL(cuThreadExchangeStreamCaptureMode, &mode) != 0) return;
  if (CALL(cuMemHostRegister_v2, marks, page_size, portable_and_mapped) == 0 &&
      CALL(cuMemHostGetDevicePointer_v2, &context->marks_on_device, marks, 0) == 0) {
    context->marks = marks;
  }
  CALL(cuThreadExchangeStreamCaptureMode, &mode);
}

static struct context* find_context(uint64_t id) {
  struct context* context = __atomic_load_n(&contexts, __ATOMIC_ACQUIRE);
  while (context && context->id != id) context = context->next;
  return context;
}

static struct context* context_of(void* stream) {
  void* handle;
  uint64_t id;
  if (CALL(cuStreamGetCtx, stream, &handle) != 0 || CALL(cuCtxGetId, handle, &id) != 0) return NULL;
  struct context* context = find_context(id);
  if (context || !(context = calloc(1, sizeof *context))) return context;
  *context = (struct context){.next = contexts, .id = id};
  if (CALL(cuCtxPushCurrent_v2, handle) == 0) {
    pin_marks(context);
    CALL(cuCtxPopCurrent_v2, &handle);
  }
  __atomic_store_n(&contexts, context, __ATOMIC_RELEASE);
  return context;
}

static uint32_t last_mark(const struct stream* stream) {
  return stream->context->marks ? stream->context->marks[stream->index] : 0;
}

static uint64_t waited_until(const struct stream* stream) {
  const uint64_t all = __atomic_load_n(&stream->context->waited, __ATOMIC_RELAXED);
  return all > stream->waited ? all : stream->waited;
}

// Takes an unused place in the list, or else that of the stream which has been idle for longest. It is then locked.
static struct stream* make_room(void) {
  unsigned oldest = 0;
  for (unsigned i = 0; i < stream_capacity && streams[oldest]; ++i) {
    if (!streams[i] || streams[i]->used < streams[oldest]->used) oldest = i;
  }
  struct stream* stream = streams[oldest];
  if (!stream && (stream = calloc(1, sizeof *stream))) {
    pthread_mutex_init(&stream->lock, NULL);
    stream->index = oldest;
    __atomic_store_n(&streams[oldest], stream, __ATOMIC_RELEASE);
  }
  if (!stream || pthread_mutex_trylock(&stream->lock) != 0) return NULL;
  const bool is_marked = stream->count == stream->segment_start && stream->id && last_mark(stream) == stream->segment;
  if (stream->id && stream->used > waited_until(stream) && !is_marked) note_unseen_launch();
  return stream;
}

// Gives the stream locked, or null. `handle` is null if a stream that has had no launch is not to be added.
static struct stream* lock_stream(uint64_t id, void* handle) {
  static PER_THREAD struct stream* latest;
  struct stream* stream = latest && __atomic_load_n(&latest->id, __ATOMIC_RELAXED) == id ? latest : NULL;
  if (!stream) {
    pthread_mutex_lock(&list_lock);
    for (unsigned i = 0; !stream && i < stream_capacity && streams[i]; ++i) {
      if (streams[i]->id == id) stream = streams[i];
    }
    struct context* const context = !stream && handle ? context_of(handle) : NULL;
    if (context && (stream = make_room())) {
      stream->name = handle == LEGACY_STREAM ? "default" : handle == PER_THREAD_STREAM ? "per-thread" : NULL;
      stream->context = context;
      stream->used = __atomic_load_n(&now, __ATOMIC_RELAXED);
      stream->waited = stream->count = stream->segment_start = stream->segment = 0;
      memset(stream->places, 0, sizeof stream->places);
      if (context->marks) context->marks[stream->index] = 0;
      __atomic_store_n(&stream->id, id, __ATOMIC_RELAXED);
      pthread_mutex_unlock(&stream->lock);
    }
    pthread_mutex_unlock(&list_lock);
    if (!stream) return NULL;
  }
  pthread_mutex_lock(&stream->lock);
  if (stream->id == id) return latest = stream;
  pthread_mutex_unlock(&stream->lock);
  return NULL;
}

// If no mark can be queued, the segment goes on, and the report has more candidates.
static void end_segment(struct stream* stream, void* handle) {
  const uint64_t address = stream->context->marks_on_device + stream->index * sizeof(uint32_t);
  if (!stream->context->marks || CALL(cuStreamWriteValue32_v2, handle, address, stream->segment + 1, 0) != 0) return;
  ++stream->segment;
  stream->segment_start = stream->count;
}

static struct launch* launch_before(struct stream* stream, uint64_t count) {
  const bool is_in_segment = count > stream->segment_start && count + launch_capacity > stream->count + 1;
  return is_in_segment ? &stream->launches[(count - 1) % launch_capacity] : NULL;
}

struct stream* begin_launch(void* handle, uint64_t id, const struct launch* launch) {
  struct stream* const stream = lock_stream(id, handle);
  if (!stream) return NULL;
  uint64_t* const place = &stream->places[mix(0, launch->kernel ? (uintptr_t)launch->kernel->name : 0) % place_count];
  struct launch* const last = launch_before(stream, stream->count);
  // A graph may hold any kernel, so a replay shares its segment with nothing but its own repeats.
  struct launch* const rival = last && (!last->kernel || !launch->kernel) ? last : launch_before(stream, *place);
  const bool is_same_work = rival && rival->kernel == launch->kernel && rival->graph == launch->graph;
  // Under the fence each launch has its own entry, whose time and parameters tell which buffers it was given.
  stream->is_queuing_new =
      is_fence_wanted() || !is_same_work || rival->site != launch->site || rival->cause != launch->cause;
  if (stream->is_queuing_new) {
    const bool is_ambiguous = rival && (!is_same_work || rival->own_frames != launch->own_frames);
    if (is_ambiguous || stream->count - stream->segment_start >= longest_segment) end_segment(stream, handle);
    stream->queuing = &stream->launches[stream->count % launch_capacity];
    *stream->queuing = *launch;
    stream->queuing->segment = stream->segment;
    stream->taken_place = place;
    stream->earlier_count = *place;
    *place = ++stream->count;
  } else {
    // The entry now stands for several launches, and keeps only what they have in common.
    stream->queuing = rival;
    rival->has_shape &= memcmp(&rival->shape, &launch->shape, sizeof launch->shape) == 0;
    rival->has_parameters = rival->has_parameters && launch->has_parameters &&
                            memcmp(rival->parameters, launch->parameters, parameter_capacity) == 0;
    if (rival->thread != launch->thread) rival->thread = 0;
  }
  stream->queuing->time = being_queued;
  return stream;
}

void end_launch(struct stream* stream, bool is_queued) {
  stream->used = __atomic_add_fetch(&now, 1, __ATOMIC_SEQ_CST);
  stream->queuing->time = stream->used;
  if (!is_queued && stream->is_queuing_new) {
    *stream->taken_place = stream->earlier_count;
    --stream->count;
  }
  pthread_mutex_unlock(&stream->lock);
}

// Waits are noted too, or the last launches of a stream that has since been idle would stay candidates for good.

static int after_context_wait(void* handle, uint64_t began, int status) {
  uint64_t id;
  struct context* const context =
      status == 0 && is_recording() && CALL(cuCtxGetId, handle, &id) == 0 ? find_context(id) : NULL;
  if (context) __atomic_store_n(&context->waited, began, __ATOMIC_RELAXED);
  return status;
}

HOOK(cuCtxSynchronize, void) {
  const uint64_t began = launch_time();
  return after_context_wait(NULL, began, REAL(cuCtxSynchronize)());
}

HOOK(cuCtxSynchronize_v2, void* context) {
  const uint64_t began = launch_time();
  return after_context_wait(context, began, REAL(cuCtxSynchronize_v2)(context));
}

static struct stream* lock_if_known(void* handle) {
  uint64_t id;
  return is_recording() && identify_stream(handle, &id) && id ? lock_stream(id, NULL) : NULL;
}

#define HOOK_STREAM_WAIT(name, null_stream)                                                          \
  HOOK(name, void* handle) {                                                                         \
    const uint64_t began = launch_time();                                                            \
    const int status = REAL(name)(handle);                                                           \
    struct stream* const stream = status == 0 ? lock_if_known(handle ? handle : null_stream) : NULL; \
    if (!stream) return status;                                                                      \
    stream->waited = began;                                                                          \
    pthread_mutex_unlock(&stream->lock);                                                             \
    return status;                                                                                   \
  }

HOOK_STREAM_WAIT(cuStreamSynchronize, LEGACY_STREAM)
HOOK_STREAM_WAIT(cuStreamSynchronize_ptsz, PER_THREAD_STREAM)

HOOK(cuStreamDestroy_v2, void* handle) {
  struct stream* const stream = handle ? lock_if_known(handle) : NULL;
  if (stream) {
    if (stream->used > waited_until(stream)) end_segment(stream, handle);
    pthread_mutex_unlock(&stream->lock);
  }
  if (handle) forget_capture(handle);
  return REAL(cuStreamDestroy_v2)(handle);
}

// It takes no lock: the thread that holds one may be waiting for the driver, which is ending the process.
static void put_stream(FILE* file, const struct stream* stream) {
  const uint64_t count = stream->count, first = count >= launch_capacity ? count - launch_capacity + 1 : 0;
  fprintf(file, "{\"is\":\"stream\",\"id\":%llu,\"mark\":%u,\"waited\":%llu,\"is_whole\":%s",
          (unsigned long long)stream->id, last_mark(stream), (unsigned long long)waited_until(stream),
          first == 0 ? "true" : "false");
  put_text(file, ",\"name\":", stream->name);
  fputs("}\n", file);
  for (uint64_t i = first; i < count; ++i) {
    const struct launch launch = stream->launches[i % launch_capacity];
    put_site_once(file, launch.site);
    put_site_once(file, launch.cause);
    put_graph_once(file, launch.graph);
    fprintf(file, "{\"is\":\"launch\",\"stream\":%llu,\"segment\":%u,\"time\":%llu,\"thread\":%d,\"graph\":%u,",
            (unsigned long long)stream->id, launch.segment, (unsigned long long)launch.time, launch.thread,
            launch.graph);
    put_launch(file, &launch);
    fputs("}\n", file);
  }
}

void put_streams(FILE* file) {
  for (unsigned i = 0; i < stream_capacity; ++i) {
    const struct stream* const stream = __atomic_load_n(&streams[i], __ATOMIC_ACQUIRE);
    if (stream && stream->id) put_stream(file, stream);
  }
  fprintf(file, "{\"is\":\"end\",\"has_unseen_launches\":%s}\n", has_unseen_launches ? "true" : "false");
}
