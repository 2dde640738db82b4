// A second stand-in for libcuda.so.1, for the fence. Its device memory is the host's, so an access to an unmapped page
// is a segmentation fault. Its streams are lazy: work runs only when something waits or asks, and in a random order.
#define _GNU_SOURCE
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { page_size = 1 << 16, total_bytes = 256 << 20, stream_count = 8, queue_capacity = 1 << 12 };
enum { invalid_value = 1, out_of_memory = 2, not_ready = 600, capture_unsupported = 900 };

// A kernel is a function of the host that takes one of these. The fence's own is the only one that does not.
struct arguments {
  uint64_t words[3];
};
typedef void kernel(struct arguments);

struct job {
  uint64_t start, end, skip_from, skip_to, *damage, ticket;
  uint32_t pattern, writes;
};

static struct stream {
  uint64_t queued, done;
  int is_capturing;
  struct work {
    kernel* function;
    struct arguments arguments;
    struct job job;
    uint32_t* flag;
  } queue[queue_capacity];
} streams[stream_count];

static struct event {
  uint64_t queued[stream_count];
} events[1 << 16];

static kernel* const fence_kernel = (kernel*)1;
static int64_t used_bytes, context_id = 1;
static int is_relaxed, captures;

static void run_job(const struct job* job, uint32_t* flag) {
  const uint64_t pattern = job->pattern * 0x100000001u;
  for (uint64_t word = job->start; word < job->end; word += 8) {
    const int is_skipped = word >= job->skip_from && word + 8 <= job->skip_to;
    for (uint64_t at = word; at < word + 8 && !is_skipped && *(uint64_t*)word != pattern; ++at) {
      if ((at >= job->skip_from && at < job->skip_to) || *(uint8_t*)at == (uint8_t)(pattern >> at % 2 * 8)) continue;
      if (job->damage[0] && job->damage[0] != job->ticket) continue;
      job->damage[0] = job->ticket;
      if (at < job->damage[1]) job->damage[1] = at;
      if (at > job->damage[2]) job->damage[2] = at;
      *flag = 1;
    }
    if (job->writes) *(uint64_t*)word = pattern;
  }
}

static void step(struct stream* stream) {
  if (stream->done == stream->queued) return;
  const struct work* const work = &stream->queue[stream->done++ % queue_capacity];
  work->function ? work->function(work->arguments) : run_job(&work->job, work->flag);
}

static struct stream* stream_of(uintptr_t handle) { return &streams[handle + !handle]; }

static void queue(uintptr_t handle, struct work work) {
  struct stream* const stream = stream_of(handle);
  if (stream->queued - stream->done == queue_capacity) step(stream);
  if (!stream->is_capturing) stream->queue[stream->queued++ % queue_capacity] = work;
}

int cuLaunchKernel(kernel* function, unsigned gx, unsigned gy, unsigned gz, unsigned x, unsigned y, unsigned z,
                   unsigned shared, uintptr_t stream, void** values) {
  (void)gx, (void)gz, (void)x, (void)y, (void)z, (void)shared;
  if (function != fence_kernel) queue(stream, (struct work){function, .arguments = *(struct arguments*)values[0]});
  for (unsigned i = 0; function == fence_kernel && i < gy; ++i)
    queue(stream, (struct work){.job = ((struct job*)values[1])[i], .flag = *(uint32_t**)values[0]});
  return 0;
}

int cuStreamSynchronize(uintptr_t handle) {
  for (struct stream* stream = stream_of(handle); stream->done < stream->queued;) step(stream);
  return 0;
}

int cuCtxSynchronize(void) {
  if (captures) return capture_unsupported;
  for (uintptr_t i = stream_count; i-- > 1;) cuStreamSynchronize(i);
  return 0;
}

int cuEventCreate(struct event** event) {
  static size_t count;
  return *event = &events[count++ % (sizeof events / sizeof *events)], 0;
}

int cuEventRecord(struct event* event, uintptr_t handle) {
  *event = (struct event){0};
  return event->queued[handle + !handle] = stream_of(handle)->queued, 0;
}

int cuCtxRecordEvent(void* context, struct event* event) {
  if (captures) abort();
  for (size_t i = 0; i < stream_count; ++i) event->queued[i] = streams[i].queued;
  return (void)context, 0;
}

int cuEventQuery(const struct event* event) {
  for (int i = 0; i < 8; ++i) step(&streams[rand() % stream_count]);
  for (size_t i = 0; i < stream_count; ++i) {
    if (streams[i].done < event->queued[i]) return not_ready;
  }
  return 0;
}

int cuEventSynchronize(const struct event* event) {
  for (size_t i = 0; i < stream_count; ++i) {
    while (streams[i].done < event->queued[i]) step(&streams[i]);
  }
  return 0;
}

int cuStreamBeginCapture_v2(uintptr_t stream) { return streams[stream].is_capturing = 1, ++captures, 0; }
int cuStreamEndCapture(uintptr_t stream) { return streams[stream].is_capturing = 0, --captures, 0; }
int cuStreamIsCapturing(uintptr_t stream, int* state) { return *state = streams[stream].is_capturing, 0; }
int cuStreamCreateWithPriority(uintptr_t* stream) { return *stream = stream_count - 1, 0; }
int cuStreamGetId(uintptr_t stream, uint64_t* id) { return *id = stream, 0; }

int cuThreadExchangeStreamCaptureMode(int* mode) {
  const int earlier = is_relaxed;
  is_relaxed = *mode;
  return *mode = earlier, 0;
}

// Each of these has its size before it.
int cuMemAlloc_v2(int64_t** address, int64_t size) {
  if (captures && !is_relaxed) return capture_unsupported;
  if (size == 0) return invalid_value;
  if ((uint64_t)size > total_bytes || used_bytes + size > total_bytes) return out_of_memory;
  used_bytes += size;
  *address = (int64_t*)malloc((size_t)size + 32) + 2;
  return (*address)[-1] = size, 0;
}

int cuMemFree_v2(int64_t* address) {
  if (captures && !is_relaxed) return capture_unsupported;
  for (uintptr_t i = 1; i < stream_count; ++i) cuStreamSynchronize(i);
  used_bytes -= address[-1];
  return free(address - 2), 0;
}

int cuMemcpyDtoH_v2(void* to, const void* from, size_t size) {
  return cuStreamSynchronize(0), memcpy(to, from, size), 0;
}
int cuMemGetInfo_v2(size_t* left, size_t* all) { return *left = (*all = total_bytes) - (size_t)used_bytes, 0; }
int cuMemHostAlloc(void** address, size_t size) { return *address = malloc(size), 0; }
int cuArrayCreate_v2(int64_t** array, const int64_t* size) { return cuMemAlloc_v2(array, *size); }
int cuMemAllocManaged(void** address, size_t size) { return cuMemHostAlloc(address, size); }

// A three-dimensional array is a copy of its descriptor.
enum { descriptor_size = 40 };
int cuArray3DCreate_v2(void** array, const void* descriptor) {
  return *array = memcpy(malloc(descriptor_size), descriptor, descriptor_size), 0;
}
int cuArray3DGetDescriptor_v2(void* descriptor, const void* array) {
  return memcpy(descriptor, array, descriptor_size), 0;
}

int cuMemGetAllocationGranularity(size_t* size) { return *size = page_size, 0; }

// A handle is a descriptor, and has this bit if its memory is not counted as the device's.
enum { uncounted = 1 << 20, most_mappings = 1 << 13 };
static struct mapping {
  char* start;
  int handle;
} mappings[most_mappings];

static struct mapping* mapping_at(const char* start) {
  struct mapping* mapping = mappings;
  while (mapping->start != start) ++mapping;
  return mapping;
}

int cuMemCreate(uint64_t* handle, int64_t size, const int* kind) {
  const int is_on_device = kind[2] == 1;
  if (is_on_device && used_bytes + size > total_bytes) return out_of_memory;
  const int file = memfd_create("pages", MFD_CLOEXEC);
  *handle = (uint64_t)(file | (is_on_device ? 0 : uncounted));
  return ftruncate(file, size) == 0 ? 0 : out_of_memory;
}

int cuMemAddressReserve(char** start, size_t size) {
  char* const all = mmap(NULL, size + page_size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  *start = all + -(uintptr_t)all % page_size;
  return all == MAP_FAILED ? out_of_memory : 0;
}

int cuMemMap(char* start, size_t size, size_t offset, int handle) {
  *mapping_at(NULL) = (struct mapping){start, handle};
  if (!(handle & uncounted)) used_bytes += (int64_t)size;
  return mmap(start, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_FIXED, handle & ~uncounted, (off_t)offset) != start;
}

int cuMemUnmap(char* start, size_t size) {
  struct mapping* const mapping = mapping_at(start);
  if (getenv("STAND_IN_SLOW_UNMAP")) usleep(100000);
  if (!(mapping->handle & uncounted)) used_bytes -= (int64_t)size;
  close(mapping->handle & ~uncounted);
  mapping->start = NULL;
  return mmap(start, size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_FIXED, -1, 0) != start;
}

int cuMemRetainAllocationHandle(uint64_t* handle, char* start) {
  return *handle = (uint64_t)mapping_at(start)->handle, 0;
}
int cuMemExportToShareableHandle(int* file, int handle) { return *file = dup(handle), 0; }
int cuMemImportFromShareableHandle(uint64_t* handle, int file) {
  return *handle = (uint64_t)(dup(file) | uncounted), 0;
}
int cuModuleGetFunction(kernel** function) { return *function = fence_kernel, 0; }

// The test compiles the source that it is given.
int cuModuleLoadData(void** module, const char* source) {
  if (getenv("STAND_IN_SHOWS_PTX")) return write(STDOUT_FILENO, source, strlen(source)) < 0;
  return (void)module, getenv("STAND_IN_NO_PTX") != NULL;
}

int cuDevicePrimaryCtxRetain(void** context) { return *context = streams, 0; }
int cuDevicePrimaryCtxReset_v2(void) { return ++context_id, captures = streams[3].is_capturing = 0; }
int cuCtxGetCurrent(void** context) { return cuDevicePrimaryCtxRetain(context); }
int cuStreamGetCtx(void* stream, void** context) { return (void)stream, cuDevicePrimaryCtxRetain(context); }
int cuCtxGetId(void* context, int64_t* id) { return (void)context, *id = context_id, 0; }
int cuCtxGetDevice(int* device) { return *device = 0; }
int cuDeviceGetCount(int* count) { return *count = 1, 0; }
int cuDeviceGetAttribute(int* value) { return *value = 512, 0; }
int cuDeviceGetDefaultMemPool(void** pool) { return *pool = events, 0; }
int cuDeviceGetMemPool(void** pool) { return cuDeviceGetDefaultMemPool(pool); }

int cuDevicePrimaryCtxGetState(int device, unsigned* flags, int* is_active) {
  return *flags = 0, *is_active = 1, device;
}

#define SUCCEEDS(name) \
  int name(void) { return 0; }
SUCCEEDS(cuCtxPushCurrent_v2)
SUCCEEDS(cuCtxPopCurrent_v2)
SUCCEEDS(cuDeviceCanAccessPeer)
SUCCEEDS(cuMemAddressFree)
SUCCEEDS(cuMemRelease)
SUCCEEDS(cuMemSetAccess)

// For examples/run/copies.cu. A driver that knows only the pages accepts all of its calls.
SUCCEEDS(cuCtxSetCurrent)
SUCCEEDS(cuGraphAddMemcpyNode)
SUCCEEDS(cuGraphAddMemsetNode)
SUCCEEDS(cuGraphAddNode_v2)
SUCCEEDS(cuGraphCreate)
SUCCEEDS(cuGraphExecMemcpyNodeSetParams)
SUCCEEDS(cuGraphExecMemsetNodeSetParams)
SUCCEEDS(cuGraphInstantiateWithFlags)
SUCCEEDS(cuGraphMemcpyNodeSetParams)
SUCCEEDS(cuGraphMemsetNodeSetParams)
SUCCEEDS(cuGraphNodeSetParams)
SUCCEEDS(cuInit)
SUCCEEDS(cuMemcpy2DAsync_v2)
SUCCEEDS(cuMemcpy2DUnaligned_v2)
SUCCEEDS(cuMemcpy2D_v2)
SUCCEEDS(cuMemcpy3DAsync_v2)
SUCCEEDS(cuMemcpy3DBatchAsync_v2)
SUCCEEDS(cuMemcpy3DPeer)
SUCCEEDS(cuMemcpy3D_v2)
SUCCEEDS(cuMemcpyBatchAsync_v2)
SUCCEEDS(cuMemcpyDtoD_v2)
SUCCEEDS(cuMemsetD2D16_v2)
SUCCEEDS(cuMemsetD2D32Async)
SUCCEEDS(cuMemsetD2D8_v2)

// Only the fence's hooks can do these.
#define FAILS(name) \
  int name(void) { return invalid_value; }
FAILS(cuIpcCloseMemHandle)
FAILS(cuIpcGetMemHandle)
FAILS(cuIpcOpenMemHandle_v2)
FAILS(cuMemAllocAsync)
FAILS(cuMemAllocPitch_v2)
FAILS(cuMemFreeAsync)
