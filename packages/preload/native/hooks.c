// Puts the hooks in the program's way. A program that links the driver gets them by their symbols. The runtime is
// mostly linked statically, and asks dlsym and cuGetProcAddress instead, so those two are hooked as well.
#include <dlfcn.h>
#include <string.h>

#include "fence/hooks.h"
#include "record.h"

extern struct hook *__start_hook_list[] __attribute__((visibility("hidden"))),
    *__stop_hook_list[] __attribute__((visibility("hidden")));

static int missing_function(void) { return status_not_found; }

void* real_function(struct hook* hook) {
  void* real = __atomic_load_n(&hook->real, __ATOMIC_RELAXED);
  if (!real) __atomic_store_n(&hook->real, real = driver_function(hook->name), __ATOMIC_RELAXED);
  return real ? real : (void*)missing_function;
}

// A name stands for each version of its function. The address tells which, so one that is new to us is left alone.
static void* hook_for(const char* name, void* function) {
  const size_t length = strlen(name);
  for (struct hook** hook = __start_hook_list; function && hook != __stop_hook_list; ++hook) {
    const char* const own = (*hook)->name;
    const bool is_version = strncmp(own, name, length) == 0 && (own[length] == '\0' || own[length] == '_');
    if (is_version && real_function(*hook) == function) return (*hook)->function;
  }
  return function;
}

static void* stand_in_for(const char* name, void* function) {
  void* const hook = hook_for(name, function);
  return hook != function || driver_function("cuLogsRegisterCallback") ? hook : relay_for(function);
}

HOOK(cuGetProcAddress, const char* name, void** function, int version, uint64_t flags) {
  const int status = REAL(cuGetProcAddress)(name, function, version, flags);
  if (status == 0) *function = stand_in_for(name, *function);
  return status;
}

HOOK(cuGetProcAddress_v2, const char* name, void** function, int version, uint64_t flags, void* outcome) {
  const int status = REAL(cuGetProcAddress_v2)(name, function, version, flags, outcome);
  if (status == 0) *function = stand_in_for(name, *function);
  return status;
}

// A sanitizer calls dlsym before its own strcmp works, so most names are told apart without that.
static bool is_hooked(const char* name) {
  for (struct hook** hook = __start_hook_list; name[0] == 'c' && name[1] == 'u' && hook != __stop_hook_list; ++hook) {
    if (strcmp((*hook)->name, name) == 0) return true;
  }
  return false;
}

EXPORTED void* dlsym(void* library, const char* name) {
  if (name[0] == 'P' && strncmp(name, "PyInit_", 7) == 0) open_python_pools();
  // A program that asks whether the driver is there must not find a hook in its place.
  if (library == RTLD_DEFAULT && is_hooked(name) && !driver_function(name)) return find_symbol(RTLD_NEXT, name);
  // The C library tells from its return address who asks, so this must be compiled as a jump.
  if (library == RTLD_DEFAULT || library == RTLD_NEXT || !is_hooked(name)) return real_dlsym()(library, name);
  note_cuda_use();
  void* const function = find_symbol(library, name);
  return function ? hook_for(name, function) : NULL;
}
