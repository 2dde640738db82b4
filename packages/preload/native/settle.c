// Makes the driver notice a fault that it has not yet. A wait, a copy or a free does not do that; an event does.
#include <signal.h>
#include <string.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#include "driver.h"
#include "fence/hooks.h"

enum { patience_seconds = 30, longest_dump_seconds = 600 };

static bool has_given_up;

static bool is_driver(const char* line, void* unused) {
  (void)unused;
  return strstr(line, "/libcuda.so") != NULL;
}

// Calls a function of the driver, whose arguments must have the types that it declares. Gives -1 if it is missing.
#define DRIVER(name, parameters, ...)                                           \
  __extension__({                                                               \
    int(*const function) parameters = (int(*) parameters)driver_function(name); \
    function ? function(__VA_ARGS__) : -1;                                      \
  })

static void* pass_an_event(void* context) {
  if (DRIVER("cuCtxPushCurrent_v2", (void*), context) != 0) return NULL;
  void* event = NULL;
  int status = DRIVER("cuCtxSynchronize", (void));
  if (status == 0) status = DRIVER("cuEventCreate", (void**, unsigned), &event, 0);
  if (status == 0) status = DRIVER("cuEventRecord", (void*, void*), event, NULL);
  if (status == 0) status = DRIVER("cuEventSynchronize", (void*), event);
  if (event) DRIVER("cuEventDestroy_v2", (void*), event);
  if (status == 0) inspect_fence_in(context);
  if (status > 0) note("status", status);
  DRIVER("cuCtxPopCurrent_v2", (void**), &context);
  return NULL;
}

static void* pass_on_primary(void* number) {
  const int device = (int)(intptr_t)number;
  void* context = NULL;
  if (DRIVER("cuDevicePrimaryCtxRetain", (void**, int), &context, device) != 0) return NULL;
  pass_an_event(context);
  DRIVER("cuDevicePrimaryCtxRelease_v2", (int), device);
  return NULL;
}

// A program may end with a kernel that never does, so the wait has a limit, unless a dump is being written.
static void settle(void* (*task)(void*), void* argument) {
  if (!is_watched() || __atomic_load_n(&has_given_up, __ATOMIC_RELAXED)) return;
  if (run_within(patience_seconds, task, argument)) return;
  char dump[1024];
  own_file("dump", dump, sizeof dump);
  for (int waited = 0; waited < longest_dump_seconds && access(dump, F_OK) == 0; ++waited) sleep(1);
  __atomic_store_n(&has_given_up, true, __ATOMIC_RELAXED);
  note("busy", patience_seconds);
}

void settle_context(void* context) {
  if (context) settle(pass_an_event, context);
}

void settle_device(int device) {
  unsigned flags = 0;
  int is_active = 0;
  if (DRIVER("cuDevicePrimaryCtxGetState", (int, unsigned*, int*), device, &flags, &is_active) == 0 && is_active)
    settle(pass_on_primary, (void*)(intptr_t)device);
}

void settle_process(void) {
  int devices = 0;
  void* current = NULL;
  if (!is_watched() || !any_mapping(is_driver, NULL) || DRIVER("cuDeviceGetCount", (int*), &devices) != 0) return;
  note_cuda_use();
  if (DRIVER("cuCtxGetCurrent", (void**), &current) == 0) settle_context(current);
  for (int device = 0; device < devices; ++device) settle_device(device);
  visit_fenced_contexts(settle_context);
}

static void (*end_process)(void);

// Outside its tasks, settling takes microseconds. So it is stuck if two ticks in a row find no task.
static void on_tick(int signal) {
  static bool was_idle;
  (void)signal;
  const bool is_idle = !is_task_running();
  if (is_idle && was_idle) {
    note("stuck", 0);
    end_process();
  }
  was_idle = is_idle;
}

void settle_before(void (*end)(void)) {
  if (!is_watched() || !any_mapping(is_driver, NULL)) return;
  const struct sigaction action = {.sa_handler = on_tick, .sa_flags = SA_RESTART};
  const struct sigevent event = {.sigev_notify = SIGEV_SIGNAL, .sigev_signo = WATCHDOG_SIGNAL};
  const struct itimerspec every_second = {{1, 0}, {1, 0}};
  sigset_t own;
  int timer;
  end_process = end;
  sigemptyset(&own);
  sigaddset(&own, WATCHDOG_SIGNAL);
  sigaction(WATCHDOG_SIGNAL, &action, NULL);
  sigprocmask(SIG_UNBLOCK, &own, NULL);
  // Older C libraries allocate in timer_create.
  const bool has_timer = syscall(SYS_timer_create, CLOCK_MONOTONIC, &event, &timer) == 0;
  if (has_timer) syscall(SYS_timer_settime, timer, 0, &every_second, NULL);
  settle_process();
  if (has_timer) syscall(SYS_timer_delete, timer);
}
