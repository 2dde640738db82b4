// The ways in which a context ends. cudaDeviceReset hangs for good on a fault that the driver has not yet noticed.
#include <stdlib.h>

#include "fence/hooks.h"
#include "record.h"

enum { device_limit = 256 };

// Some libraries retain and release around every call, so only the last release may wait.
static int retains[device_limit];

static void* primaries[device_limit];

static bool is_listed(int device) { return device >= 0 && device < device_limit; }

static int count_retain(int device, int change) {
  return is_listed(device) ? __atomic_add_fetch(&retains[device], change, __ATOMIC_RELAXED) : 0;
}

HOOK(cuDevicePrimaryCtxRetain, void** context, int device) {
  static bool has_handler;
  const int status = REAL(cuDevicePrimaryCtxRetain)(context, device);
  if (status != 0) return status;
  count_retain(device, 1);
  if (is_listed(device)) __atomic_store_n(&primaries[device], *context, __ATOMIC_RELAXED);
  // For what exit handlers and the destructors of globals launch.
  if (!__atomic_exchange_n(&has_handler, true, __ATOMIC_RELAXED)) {
    atexit(settle_process);
    note_cuda_use();
  }
  is_recording();  // starts to listen to the driver's log
  return 0;
}

static void end_device(int device) {
  settle_device(device);
  forget_kernels();
}

static int after_end(int status, void* context) {
  if (status == 0 && context) end_fence_in(context);
  return status;
}

void* primary_of(int device) {
  return is_listed(device) ? __atomic_load_n(&primaries[device], __ATOMIC_RELAXED) : NULL;
}

// The driver may hold a primary context itself, so the last release that we see need not end it.
static void* primary_if_ended(int device) {
  unsigned flags;
  int is_active = 1;
  return CALL(cuDevicePrimaryCtxGetState, device, &flags, &is_active) == 0 && !is_active ? primary_of(device) : NULL;
}

#define HOOK_RELEASE(name)                                                    \
  HOOK(name, int device) {                                                    \
    if (count_retain(device, -1) != 0) return REAL(name)(device);             \
    end_device(device);                                                       \
    const int status = REAL(name)(device);                                    \
    return after_end(status, is_fencing() ? primary_if_ended(device) : NULL); \
  }
#define HOOK_RESET(name)                                      \
  HOOK(name, int device) {                                    \
    end_device(device);                                       \
    return after_end(REAL(name)(device), primary_of(device)); \
  }
#define HOOK_DESTROY(name)                          \
  HOOK(name, void* context) {                       \
    settle_context(context);                        \
    forget_kernels();                               \
    return after_end(REAL(name)(context), context); \
  }

HOOK_RELEASE(cuDevicePrimaryCtxRelease)
HOOK_RELEASE(cuDevicePrimaryCtxRelease_v2)
HOOK_RESET(cuDevicePrimaryCtxReset)
HOOK_RESET(cuDevicePrimaryCtxReset_v2)
HOOK_DESTROY(cuCtxDestroy)
HOOK_DESTROY(cuCtxDestroy_v2)
