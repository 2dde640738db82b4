// The ways in which a context ends. cudaDeviceReset hangs for good on a fault that the driver has not yet noticed.
//
// A program that links the driver gets the hooks by their symbols. The runtime is mostly linked statically, and asks
// dlsym and cuGetProcAddress instead, so those two are hooked as well.
#include <dlfcn.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "shim.h"

enum { not_found = 500, device_limit = 256 };

// Some libraries retain and release around every call, so only the last release may wait.
static int retains[device_limit];

static int count_retain(int device, int change) {
  return device >= 0 && device < device_limit ? __atomic_add_fetch(&retains[device], change, __ATOMIC_RELAXED) : 0;
}

// Calls the driver's function of the same name as the one that this stands in.
#define FORWARD(parameters, ...)                                                                \
  __extension__({                                                                               \
    static void* known;                                                                         \
    if (!__atomic_load_n(&known, __ATOMIC_RELAXED))                                             \
      __atomic_store_n(&known, driver_function(__func__), __ATOMIC_RELAXED);                    \
    int(*const real) parameters = (int(*) parameters)__atomic_load_n(&known, __ATOMIC_RELAXED); \
    real ? real(__VA_ARGS__) : not_found;                                                       \
  })

EXPORTED int cuDevicePrimaryCtxRetain(void** context, int device) {
  static bool has_handler;
  const int status = FORWARD((void**, int), context, device);
  if (status != 0) return status;
  count_retain(device, 1);
  // For what exit handlers and the destructors of globals launch.
  if (!__atomic_exchange_n(&has_handler, true, __ATOMIC_RELAXED)) {
    atexit(settle_process);
    note_cuda_use();
  }
  return 0;
}

#define HOOK_RELEASE(name)                                    \
  EXPORTED int name(int device) {                             \
    if (count_retain(device, -1) == 0) settle_device(device); \
    return FORWARD((int), device);                            \
  }
#define HOOK_RESET(name)           \
  EXPORTED int name(int device) {  \
    settle_device(device);         \
    return FORWARD((int), device); \
  }
#define HOOK_DESTROY(name)            \
  EXPORTED int name(void* context) {  \
    settle_context(context);          \
    return FORWARD((void*), context); \
  }

HOOK_RELEASE(cuDevicePrimaryCtxRelease)
HOOK_RELEASE(cuDevicePrimaryCtxRelease_v2)
HOOK_RESET(cuDevicePrimaryCtxReset)
HOOK_RESET(cuDevicePrimaryCtxReset_v2)
HOOK_DESTROY(cuCtxDestroy)
HOOK_DESTROY(cuCtxDestroy_v2)

static void* hook_for(const char* name, void* function);

EXPORTED int cuGetProcAddress(const char* name, void** function, int version, uint64_t flags) {
  const int status = FORWARD((const char*, void**, int, uint64_t), name, function, version, flags);
  if (status == 0) *function = hook_for(name, *function);
  return status;
}

EXPORTED int cuGetProcAddress_v2(const char* name, void** function, int version, uint64_t flags, void* outcome) {
  const int status = FORWARD((const char*, void**, int, uint64_t, void*), name, function, version, flags, outcome);
  if (status == 0) *function = hook_for(name, *function);
  return status;
}

#define HOOK(name) {#name, (void*)name}
static const struct {
  const char* name;
  void* function;
} hooks[] = {
    HOOK(cuDevicePrimaryCtxRetain), HOOK(cuDevicePrimaryCtxRelease),  HOOK(cuDevicePrimaryCtxRelease_v2),
    HOOK(cuDevicePrimaryCtxReset),  HOOK(cuDevicePrimaryCtxReset_v2), HOOK(cuCtxDestroy),
    HOOK(cuCtxDestroy_v2),          HOOK(cuGetProcAddress),           HOOK(cuGetProcAddress_v2),
};
enum { hook_count = sizeof hooks / sizeof *hooks };

// A name stands for each version of its function. The address tells which, so one that is new to us is left alone.
static void* hook_for(const char* name, void* function) {
  for (size_t i = 0; function && i < hook_count; ++i) {
    if (strncmp(hooks[i].name, name, strlen(name)) == 0 && driver_function(hooks[i].name) == function)
      return hooks[i].function;
  }
  return function;
}

// A sanitizer calls dlsym before its own strcmp works, so most names are told apart without that.
static bool is_hooked(const char* name) {
  for (size_t i = 0; name[0] == 'c' && name[1] == 'u' && i < hook_count; ++i) {
    if (strcmp(hooks[i].name, name) == 0) return true;
  }
  return false;
}

EXPORTED void* dlsym(void* library, const char* name) {
  // The C library tells from its return address who asks, so this must be compiled as a jump.
  if (library == RTLD_DEFAULT || library == RTLD_NEXT || !is_hooked(name)) return real_dlsym()(library, name);
  note_cuda_use();
  return hook_for(name, find_symbol(library, name));
}
