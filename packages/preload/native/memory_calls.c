// Copies, sets and frees. One kind of hook serves them all: every argument is an integer or a pointer, none has more
// than nine, and to pass on more than a function takes does no harm.
#include "fence/hooks.h"
#include "record.h"

typedef uint64_t word;

#define COPY check_copy(a, b, c)
#define COPY_2D check_copy_2d((void*)a)
#define COPY_3D check_copy_3d((void*)a)
#define BATCH check_batch((void*)a, (void*)b, (void*)c, d)
#define BATCH_3D check_batch_3d(a, (void*)b)
#define SET(element) check_rows(a, 0, element, c, 1)
#define SET_2D(element) check_rows(a, b, element, d, e)
#define UNCHECKED NULL

// `stream` and `check` are expressions of the arguments.
#define WATCH(name, stream, check)                                                                               \
  HOOK(name, word a, word b, word c, word d, word e, word f, word g, word h, word i) {                           \
    const struct failed_call call = {#name, .arguments = {a, b, c}, .reason = is_fence_wanted() ? check : NULL}; \
    note_work(stream);                                                                                           \
    const int status = call.reason ? status_invalid_value : REAL(name)(a, b, c, d, e, f, g, h, i);               \
    note_work(stream);                                                                                           \
    return note_outcome(status, &call);                                                                          \
  }
// With the form in which the null stream is the thread's own.
#define WATCH_WAITING(name, check) WATCH(name, LEGACY_STREAM, check) WATCH(name##_ptds, PER_THREAD_STREAM, check)
#define WATCH_QUEUED(name, stream, check)                    \
  WATCH(name, stream ? (void*)stream : LEGACY_STREAM, check) \
  WATCH(name##_ptsz, stream ? (void*)stream : PER_THREAD_STREAM, check)

WATCH_WAITING(cuMemcpy, COPY)
WATCH_WAITING(cuMemcpyPeer, check_copy(a, c, e))
WATCH_WAITING(cuMemcpyHtoD_v2, COPY)
WATCH_WAITING(cuMemcpyDtoH_v2, COPY)
WATCH_WAITING(cuMemcpyDtoD_v2, COPY)
WATCH_WAITING(cuMemcpyDtoA_v2, check_range(c, d))
WATCH_WAITING(cuMemcpyAtoD_v2, check_range(a, d))
WATCH_WAITING(cuMemcpyHtoA_v2, UNCHECKED)
WATCH_WAITING(cuMemcpyAtoH_v2, UNCHECKED)
WATCH_WAITING(cuMemcpyAtoA_v2, UNCHECKED)
WATCH_WAITING(cuMemcpy2D_v2, COPY_2D)
WATCH_WAITING(cuMemcpy2DUnaligned_v2, COPY_2D)
WATCH_WAITING(cuMemcpy3D_v2, COPY_3D)
WATCH_WAITING(cuMemcpy3DPeer, COPY_3D)
WATCH_WAITING(cuMemsetD8_v2, SET(1))
WATCH_WAITING(cuMemsetD16_v2, SET(2))
WATCH_WAITING(cuMemsetD32_v2, SET(4))
WATCH_WAITING(cuMemsetD2D8_v2, SET_2D(1))
WATCH_WAITING(cuMemsetD2D16_v2, SET_2D(2))
WATCH_WAITING(cuMemsetD2D32_v2, SET_2D(4))
WATCH_QUEUED(cuMemcpyAsync, d, COPY)
WATCH_QUEUED(cuMemcpyPeerAsync, f, check_copy(a, c, e))
WATCH_QUEUED(cuMemcpyHtoDAsync_v2, d, COPY)
WATCH_QUEUED(cuMemcpyDtoHAsync_v2, d, COPY)
WATCH_QUEUED(cuMemcpyDtoDAsync_v2, d, COPY)
WATCH_QUEUED(cuMemcpyHtoAAsync_v2, e, UNCHECKED)
WATCH_QUEUED(cuMemcpyAtoHAsync_v2, e, UNCHECKED)
WATCH_QUEUED(cuMemcpy2DAsync_v2, b, COPY_2D)
WATCH_QUEUED(cuMemcpy3DAsync_v2, b, COPY_3D)
WATCH_QUEUED(cuMemcpy3DPeerAsync, b, COPY_3D)
WATCH_QUEUED(cuMemcpyBatchAsync, i, BATCH)
WATCH_QUEUED(cuMemcpyBatchAsync_v2, h, BATCH)
WATCH_QUEUED(cuMemcpy3DBatchAsync, e, BATCH_3D)
WATCH_QUEUED(cuMemcpy3DBatchAsync_v2, d, BATCH_3D)
WATCH_QUEUED(cuMemsetD8Async, d, SET(1))
WATCH_QUEUED(cuMemsetD16Async, d, SET(2))
WATCH_QUEUED(cuMemsetD32Async, d, SET(4))
WATCH_QUEUED(cuMemsetD2D8Async, f, SET_2D(1))
WATCH_QUEUED(cuMemsetD2D16Async, f, SET_2D(2))
WATCH_QUEUED(cuMemsetD2D32Async, f, SET_2D(4))

// A graph's copies and sets. graphs.c hooks the other calls that can describe one.
#define CHECK_NODE(name, check)                                      \
  HOOK(name, void* a, void* b, void* c, void* d, void* e, void* f) { \
    return CALL_CHECKED(name, check, a, b, c, d, e, f);              \
  }

CHECK_NODE(cuGraphAddMemcpyNode, check_copy_3d(e))
CHECK_NODE(cuGraphMemcpyNodeSetParams, check_copy_3d(b))
CHECK_NODE(cuGraphExecMemcpyNodeSetParams, check_copy_3d(c))
CHECK_NODE(cuGraphAddMemsetNode, check_set_node(e))
CHECK_NODE(cuGraphMemsetNodeSetParams, check_set_node(b))
CHECK_NODE(cuGraphExecMemsetNodeSetParams, check_set_node(c))
CHECK_NODE(cuGraphNodeSetParams, check_node(b))

// The frees of device memory are in fence/calls.c.
#define WATCH_FREE(name) \
  HOOK(name, word a) { return note_outcome(REAL(name)(a), &(struct failed_call){#name, .arguments = {a}}); }

WATCH_FREE(cuMemFreeHost)
WATCH_FREE(cuArrayDestroy)
