// The ways to launch. Each has a second form, ending in _ptsz, in which the null stream is the thread's own.
#include <errno.h>

#include "fence/hooks.h"
#include "record.h"

struct call {
  struct failed_call about;
  void* stream;
  void** values;
  bool is_captured;
  site site;
  struct stream* locked;
};

static void* stream_or(void* stream, void* null_stream) { return stream ? stream : null_stream; }

// A launch goes into the record before it is queued, since the driver may meet its fault at once. `graph` is the
// executable graph of a replay.
static void enter_launch(struct call* call, void* graph) {
  uint64_t id;
  if (!is_recording()) return;
  note_work(call->stream);
  if (!identify_stream(call->stream, &id)) return;
  struct launch launch = {.thread = thread_id()};
  launch.site = call->site = current_site(&launch.cause);
  if ((call->is_captured = id == 0)) return;
  launch.own_frames = mix(own_frames_of(launch.site), own_frames_of(launch.cause));
  const struct kernel* const kernel = graph ? NULL : kernel_of(call->about.kernel);
  if (kernel) describe_launch(&launch, kernel, call->about.shape, call->values);
  if (graph) launch.graph = serial_of_graph(graph);
  if (kernel || graph) call->locked = begin_launch(call->stream, id, &launch);
}

static void before_launch(struct call* call, void* graph) {
  const int callers_error = errno;
  enter_launch(call, graph);
  errno = callers_error;
}

static int after_launch(struct call* call, int status) {
  // Under CUDA_LAUNCH_BLOCKING a launch gives its own fault. Those statuses lie between 700 and 719, but 701 refuses.
  if (call->locked) end_launch(call->locked, status == 0 || (status >= 700 && status <= 719 && status != 701));
  if (status == 0) note_work(call->stream);
  if (status == 0 && call->is_captured) note_captured_node(call->stream, call->site);
  if (status == 0 && !call->is_captured && !call->locked) note_unseen_launch();
  return note_outcome(status, &call->about);
}

#define SIZES unsigned grid_x, unsigned grid_y, unsigned grid_z, unsigned x, unsigned y, unsigned z, unsigned shared

#define HOOK_PLAIN(name, null_stream)                                                                                  \
  HOOK(name, void* kernel, SIZES, void* stream, void** values, void** extra) {                                         \
    const struct shape shape = {{grid_x, grid_y, grid_z}, {x, y, z}, shared};                                          \
    struct call call = {{#name, .kernel = kernel, .shape = &shape}, stream_or(stream, null_stream), .values = values}; \
    before_launch(&call, NULL);                                                                                        \
    return after_launch(&call, REAL(name)(kernel, grid_x, grid_y, grid_z, x, y, z, shared, stream, values, extra));    \
  }

#define HOOK_COOPERATIVE(name, null_stream)                                                                            \
  HOOK(name, void* kernel, SIZES, void* stream, void** values) {                                                       \
    const struct shape shape = {{grid_x, grid_y, grid_z}, {x, y, z}, shared};                                          \
    struct call call = {{#name, .kernel = kernel, .shape = &shape}, stream_or(stream, null_stream), .values = values}; \
    before_launch(&call, NULL);                                                                                        \
    return after_launch(&call, REAL(name)(kernel, grid_x, grid_y, grid_z, x, y, z, shared, stream, values));           \
  }

// The start of a CUlaunchConfig.
struct launch_config {
  struct shape shape;
  void* stream;
};

#define HOOK_EXTENDED(name, null_stream)                                                      \
  HOOK(name, const struct launch_config* config, void* kernel, void** values, void** extra) { \
    struct call call = {{#name, .kernel = kernel}, .values = values};                         \
    if (config) {                                                                             \
      call.about.shape = &config->shape;                                                      \
      call.stream = stream_or(config->stream, null_stream);                                   \
      before_launch(&call, NULL);                                                             \
    }                                                                                         \
    return after_launch(&call, REAL(name)(config, kernel, values, extra));                    \
  }

#define HOOK_REPLAY(function, null_stream)                                              \
  HOOK(function, void* graph, void* stream) {                                           \
    struct call call = {{.name = #function}, .stream = stream_or(stream, null_stream)}; \
    if (graph) before_launch(&call, graph);                                             \
    return after_launch(&call, REAL(function)(graph, stream));                          \
  }

HOOK_PLAIN(cuLaunchKernel, LEGACY_STREAM)
HOOK_PLAIN(cuLaunchKernel_ptsz, PER_THREAD_STREAM)
HOOK_COOPERATIVE(cuLaunchCooperativeKernel, LEGACY_STREAM)
HOOK_COOPERATIVE(cuLaunchCooperativeKernel_ptsz, PER_THREAD_STREAM)
HOOK_EXTENDED(cuLaunchKernelEx, LEGACY_STREAM)
HOOK_EXTENDED(cuLaunchKernelEx_ptsz, PER_THREAD_STREAM)
HOOK_REPLAY(cuGraphLaunch, LEGACY_STREAM)
HOOK_REPLAY(cuGraphLaunch_ptsz, PER_THREAD_STREAM)

// A kernel with no code for this GPU never gets as far as a launch: the runtime fails as it looks the kernel up.
HOOK(cuLibraryGetKernel, void** kernel, void* library, const char* name) {
  const int status = REAL(cuLibraryGetKernel)(kernel, library, name);
  const bool lacks_code =
      status == status_no_code_for_gpu || status == status_invalid_ptx || status == status_ptx_too_new;
  return lacks_code ? note_outcome(status, &(struct failed_call){"cuLibraryGetKernel", .kernel_name = name}) : status;
}
