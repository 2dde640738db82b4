// Copies, sets and frees. One kind of hook serves them all: every argument is an integer or a pointer, none has more
// than nine, and to pass on more than a function takes does no harm.
#include "fence/hooks.h"
#include "record.h"

typedef uint64_t word;

// The driver refuses a copy or a set that leaves its allocation. Under the fence it knows only the pages.
static const char* check_copy(word to, word from, word size) {
  const char* const why = why_outside_buffer(to, size);
  return why ? why : why_outside_buffer(from, size);
}

#define COPY check_copy(a, b, c)
#define SET(width) why_outside_buffer(a, (width) * c)
#define UNCHECKED NULL

// `stream` and `check` are expressions of the arguments.
#define WATCH(name, stream, check)                                                                 \
  HOOK(name, word a, word b, word c, word d, word e, word f, word g, word h, word i) {             \
    const struct failed_call call = {#name, .arguments = {a, b, c}, .reason = check};              \
    note_work(stream);                                                                             \
    const int status = call.reason ? status_invalid_value : REAL(name)(a, b, c, d, e, f, g, h, i); \
    note_work(stream);                                                                             \
    return note_outcome(status, &call);                                                            \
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
WATCH_WAITING(cuMemcpyDtoA_v2, why_outside_buffer(c, d))
WATCH_WAITING(cuMemcpyAtoD_v2, why_outside_buffer(a, d))
WATCH_WAITING(cuMemcpyHtoA_v2, UNCHECKED)
WATCH_WAITING(cuMemcpyAtoH_v2, UNCHECKED)
WATCH_WAITING(cuMemcpyAtoA_v2, UNCHECKED)
WATCH_WAITING(cuMemcpy2D_v2, UNCHECKED)
WATCH_WAITING(cuMemcpy2DUnaligned_v2, UNCHECKED)
WATCH_WAITING(cuMemcpy3D_v2, UNCHECKED)
WATCH_WAITING(cuMemcpy3DPeer, UNCHECKED)
WATCH_WAITING(cuMemsetD8_v2, SET(1))
WATCH_WAITING(cuMemsetD16_v2, SET(2))
WATCH_WAITING(cuMemsetD32_v2, SET(4))
WATCH_WAITING(cuMemsetD2D8_v2, UNCHECKED)
WATCH_WAITING(cuMemsetD2D16_v2, UNCHECKED)
WATCH_WAITING(cuMemsetD2D32_v2, UNCHECKED)
WATCH_QUEUED(cuMemcpyAsync, d, COPY)
WATCH_QUEUED(cuMemcpyPeerAsync, f, check_copy(a, c, e))
WATCH_QUEUED(cuMemcpyHtoDAsync_v2, d, COPY)
WATCH_QUEUED(cuMemcpyDtoHAsync_v2, d, COPY)
WATCH_QUEUED(cuMemcpyDtoDAsync_v2, d, COPY)
WATCH_QUEUED(cuMemcpyHtoAAsync_v2, e, UNCHECKED)
WATCH_QUEUED(cuMemcpyAtoHAsync_v2, e, UNCHECKED)
WATCH_QUEUED(cuMemcpy2DAsync_v2, b, UNCHECKED)
WATCH_QUEUED(cuMemcpy3DAsync_v2, b, UNCHECKED)
WATCH_QUEUED(cuMemcpy3DPeerAsync, b, UNCHECKED)
WATCH_QUEUED(cuMemcpyBatchAsync, i, UNCHECKED)
WATCH_QUEUED(cuMemcpyBatchAsync_v2, h, UNCHECKED)
WATCH_QUEUED(cuMemcpy3DBatchAsync, e, UNCHECKED)
WATCH_QUEUED(cuMemcpy3DBatchAsync_v2, d, UNCHECKED)
WATCH_QUEUED(cuMemsetD8Async, d, SET(1))
WATCH_QUEUED(cuMemsetD16Async, d, SET(2))
WATCH_QUEUED(cuMemsetD32Async, d, SET(4))
WATCH_QUEUED(cuMemsetD2D8Async, f, UNCHECKED)
WATCH_QUEUED(cuMemsetD2D16Async, f, UNCHECKED)
WATCH_QUEUED(cuMemsetD2D32Async, f, UNCHECKED)

// The frees of device memory are in fence/calls.c.
#define WATCH_FREE(name) \
  HOOK(name, word a) { return note_outcome(REAL(name)(a), &(struct failed_call){#name, .arguments = {a}}); }

WATCH_FREE(cuMemFreeHost)
WATCH_FREE(cuArrayDestroy)
