// Uses the stand-in driver, faults unless HEALTHY is set, and ends as its argument says.
#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

int cuDevicePrimaryCtxReset_v2(int device);
void stand_in_fault(void);

static void work(void) {
  if (!getenv("HEALTHY")) stand_in_fault();
}

int main(int argc, char** argv) {
  const char* const ending = argc > 1 ? argv[1] : "return";
  void* const driver = dlopen("libcuda.so.1", RTLD_NOW);
  void* context;
  ((int (*)(void**, int))dlsym(driver, "cuDevicePrimaryCtxRetain"))(&context, 0);
  if (strcmp(ending, "exit-handler") == 0) return atexit(work);
  work();
  if (strcmp(ending, "linked-reset") == 0) cuDevicePrimaryCtxReset_v2(0);
  if (strcmp(ending, "loaded-reset") == 0) ((int (*)(int))dlsym(driver, "cuDevicePrimaryCtxReset_v2"))(0);
  if (strcmp(ending, "_exit") == 0) _exit(0);
  if (strcmp(ending, "quick_exit") == 0) quick_exit(0);
  if (strcmp(ending, "stuck") == 0) sleep(60);
  return 0;
}
