#include <dlfcn.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#include "preload.h"

void* (*real_dlsym(void))(void*, const char*) {
  static void* known;
  // Today's version, then the first of x86-64 and of Arm.
  static const char* const versions[] = {"GLIBC_2.34", "GLIBC_2.2.5", "GLIBC_2.17"};
  void* found = __atomic_load_n(&known, __ATOMIC_RELAXED);
  for (size_t i = 0; !found && i < sizeof versions / sizeof *versions; ++i) {
    found = dlvsym(RTLD_NEXT, "dlsym", versions[i]);
    __atomic_store_n(&known, found, __ATOMIC_RELAXED);
  }
  return (void* (*)(void*, const char*))found;
}

void* find_symbol(void* library, const char* name) {
  void* volatile found = real_dlsym()(library, name);  // no tail call: RTLD_NEXT is relative to the caller
  return found;
}

bool any_mapping(bool (*visit)(const char*, void*), void* state) {
  const int maps = open("/proc/self/maps", O_RDONLY | O_CLOEXEC);
  if (maps < 0) return false;
  char chunk[1024], line[1024];
  size_t length = 0;
  bool found = false;
  for (ssize_t size; !found && (size = read(maps, chunk, sizeof chunk)) > 0;) {
    for (ssize_t i = 0; i < size && !found; ++i) {
      if (chunk[i] == '\n') {
        line[length] = '\0';
        length = 0;
        found = visit(line, state);
      } else if (length < sizeof line - 1) {
        line[length++] = chunk[i];
      }
    }
  }
  close(maps);
  return found;
}

static int running_tasks;

bool start_thread(pthread_t* thread, void* (*task)(void*), void* argument) {
  sigset_t all, before;  // the program's handlers are not to run on a thread that it does not know of
  sigfillset(&all);
  sigdelset(&all, WATCHDOG_SIGNAL);
  pthread_sigmask(SIG_BLOCK, &all, &before);
  const bool has_started = pthread_create(thread, NULL, task, argument) == 0;
  pthread_sigmask(SIG_SETMASK, &before, NULL);
  return has_started;
}

bool run_within(int seconds, void* (*task)(void*), void* argument) {
  pthread_t thread;
  if (!start_thread(&thread, task, argument)) {
    task(argument);
    return true;
  }
  struct timespec limit;
  clock_gettime(CLOCK_REALTIME, &limit);
  limit.tv_sec += seconds;
  __atomic_add_fetch(&running_tasks, 1, __ATOMIC_RELAXED);
  if (pthread_timedjoin_np(thread, NULL, &limit) == 0) {
    __atomic_sub_fetch(&running_tasks, 1, __ATOMIC_RELAXED);
    return true;
  }
  pthread_detach(thread);
  return false;
}

bool is_task_running(void) { return __atomic_load_n(&running_tasks, __ATOMIC_RELAXED) > 0; }

int thread_id(void) {
  static PER_THREAD int known;
  if (!known) known = (int)syscall(SYS_gettid);
  return known;
}

double seconds_now(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}
