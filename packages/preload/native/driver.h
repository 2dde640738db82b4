// How this library calls the CUDA driver, and stands in for its functions. It is built without the toolkit's headers,
// so the few numbers and types that it needs are declared here.
#pragma once

#include "preload.h"

enum status {
  status_invalid_value = 1,
  status_out_of_memory = 2,
  status_not_initialized = 3,
  status_shutting_down = 4,
  status_invalid_context = 201,
  status_no_code_for_gpu = 209,
  status_invalid_ptx = 218,
  status_ptx_too_new = 222,
  status_not_found = 500,
  status_not_ready = 600,
  status_context_destroyed = 709,
};

// A thread's mode of capture, and a flag of an event.
enum { relaxed_capture = 2, no_timing = 2 };

#define LEGACY_STREAM ((void*)1)
#define PER_THREAD_STREAM ((void*)2)

// The sizes of a launch, in the order in which the driver's structures have them.
struct shape {
  unsigned grid[3], block[3], shared_bytes;
};

// The driver's functions that this library calls, by the names of their symbols.
#define DRIVER_FUNCTIONS(X)                                                                                     \
  X(cuArray3DGetDescriptor_v2, void*, uint64_t)                                                                 \
  X(cuCtxGetCurrent, void**)                                                                                    \
  X(cuCtxGetDevice, int*)                                                                                       \
  X(cuCtxGetFlags, unsigned*)                                                                                   \
  X(cuCtxGetId, void*, uint64_t*)                                                                               \
  X(cuCtxPopCurrent_v2, void**)                                                                                 \
  X(cuCtxPushCurrent_v2, void*)                                                                                 \
  X(cuCtxRecordEvent, void*, void*)                                                                             \
  X(cuCtxSetFlags, unsigned)                                                                                    \
  X(cuCtxSynchronize, void)                                                                                     \
  X(cuDeviceGetAttribute, int*, int, int)                                                                       \
  X(cuDeviceGetDefaultMemPool, void**, int)                                                                     \
  X(cuDeviceGetMemPool, void**, int)                                                                            \
  X(cuDevicePrimaryCtxGetState, int, unsigned*, int*)                                                           \
  X(cuEventCreate, void**, unsigned)                                                                            \
  X(cuEventDestroy_v2, void*)                                                                                   \
  X(cuEventQuery, void*)                                                                                        \
  X(cuEventRecord, void*, void*)                                                                                \
  X(cuEventSynchronize, void*)                                                                                  \
  X(cuFuncGetAttribute, int*, int, void*)                                                                       \
  X(cuFuncGetName, const char**, void*)                                                                         \
  X(cuFuncGetParamInfo, void*, size_t, size_t*, size_t*)                                                        \
  X(cuGraphChildGraphNodeGetGraph, void*, void**)                                                               \
  X(cuGraphGetNodes, void*, void**, size_t*)                                                                    \
  X(cuGraphKernelNodeGetParams_v2, void*, void*)                                                                \
  X(cuGraphNodeGetType, void*, int*)                                                                            \
  X(cuKernelGetAttribute, int*, int, void*, int)                                                                \
  X(cuKernelGetName, const char**, void*)                                                                       \
  X(cuKernelGetParamInfo, void*, size_t, size_t*, size_t*)                                                      \
  X(cuLaunchKernel, void*, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, void*, void**, \
    void**)                                                                                                     \
  X(cuLogsRegisterCallback, void (*)(void*, int, char*, size_t), void*, void**)                                 \
  X(cuMemAlloc_v2, uint64_t*, size_t)                                                                           \
  X(cuMemExportToShareableHandle, int*, uint64_t, int, uint64_t)                                                \
  X(cuMemFree_v2, uint64_t)                                                                                     \
  X(cuMemGetInfo_v2, size_t*, size_t*)                                                                          \
  X(cuMemHostAlloc, void**, size_t, unsigned)                                                                   \
  X(cuMemHostGetDevicePointer_v2, uint64_t*, void*, unsigned)                                                   \
  X(cuMemHostRegister_v2, void*, size_t, unsigned)                                                              \
  X(cuMemImportFromShareableHandle, uint64_t*, intptr_t, int)                                                   \
  X(cuMemRetainAllocationHandle, uint64_t*, uint64_t)                                                           \
  X(cuMemsetD8Async, uint64_t, unsigned char, size_t, void*)                                                    \
  X(cuModuleGetFunction, void**, void*, const char*)                                                            \
  X(cuModuleLoadData, void**, const void*)                                                                      \
  X(cuStreamCreateWithPriority, void**, unsigned, int)                                                          \
  X(cuStreamGetCaptureInfo_v2, void*, int*, uint64_t*, void**, void* const**, size_t*)                          \
  X(cuStreamGetCaptureInfo_v3, void*, int*, uint64_t*, void**, void* const**, const void**, size_t*)            \
  X(cuStreamGetCtx, void*, void**)                                                                              \
  X(cuStreamGetGreenCtx, void*, void**)                                                                         \
  X(cuStreamGetId, void*, uint64_t*)                                                                            \
  X(cuStreamIsCapturing, void*, int*)                                                                           \
  X(cuStreamSynchronize, void*)                                                                                 \
  X(cuStreamWriteValue32_v2, void*, uint64_t, unsigned, unsigned)                                               \
  X(cuThreadExchangeStreamCaptureMode, int*)

#define DECLARE(name, ...) int (*name)(__VA_ARGS__);
extern struct driver {
  DRIVER_FUNCTIONS(DECLARE)
} driver;
#undef DECLARE

// Calls one of those. Gives status_not_found if this driver lacks it.
#define CALL(name, ...) (driver.name ? driver.name(__VA_ARGS__) : status_not_found)

// driver.c

// Null unless the process has loaded the driver. It takes the loader's lock, so no lock of ours may be held.
void* driver_function(const char* name);
// Whether this process's launches and failures are recorded. The first call fills in `driver`.
bool is_recording(void);

// hooks.c

struct hook {
  const char* name;
  void* function;
  void* real;
};

// The driver's function that a hook stands in for, or one that gives status_not_found.
void* real_function(struct hook* hook);

// Starts the definition of a function that stands in for the driver's of that name. The linker lists them all.
#define HOOK(name, ...)                                                                         \
  EXPORTED int name(__VA_ARGS__);                                                               \
  static struct hook hook_##name = {#name, (void*)name, NULL};                                  \
  __attribute__((section("hook_list"), used)) static struct hook* listed_##name = &hook_##name; \
  int name(__VA_ARGS__)

#define REAL(name) ((__typeof__(&name))real_function(&hook_##name))
