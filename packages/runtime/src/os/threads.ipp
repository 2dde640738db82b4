// Threads, their ids, and a mutex that modules can share.
#pragma once

#include <glob.h>
#include <pthread.h>
#include <sched.h>
#include <time.h>

#include <cuguard/detail/os/process.h>
#include <cstdio>
#include <cstring>

CUGUARD_DETAIL_BEGIN
namespace detail {

namespace os {

// The number that identifies this thread in the driver's log.
[[gnu::always_inline]] inline unsigned long thread_handle() noexcept { return ::pthread_self(); }

[[gnu::always_inline]] inline void yield() noexcept { ::sched_yield(); }

// Zeroed memory is an unlocked mutex.
struct mutex {
  [[gnu::always_inline]] void lock() noexcept { ::pthread_mutex_lock(&native); }
  [[gnu::always_inline]] void unlock() noexcept { ::pthread_mutex_unlock(&native); }

  [[gnu::always_inline]] bool lock_within_a_second() noexcept {
    if (::pthread_mutex_trylock(&native) == 0) return true;
    ::timespec limit;
    ::clock_gettime(CLOCK_REALTIME, &limit);
    ++limit.tv_sec;
    return ::pthread_mutex_timedlock(&native, &limit) == 0;
  }

  union {
    ::pthread_mutex_t native;
    char room[48];  // the size is then the same on x86-64 and Arm
  };
};

}  // namespace os

}  // namespace detail
CUGUARD_DETAIL_END

CUGUARD_DETAIL_SOURCE_BEGIN

inline thread_local int known_thread_id = 0;

// The operating system's id for this thread, as top and gdb show it.
[[gnu::always_inline]] inline int thread_id() noexcept {
  if (CUGUARD_DETAIL_RARELY(known_thread_id == 0)) known_thread_id = static_cast<int>(CUGUARD_DETAIL_THREAD_ID());
  return known_thread_id;
}

CUGUARD_DETAIL_SOURCE_END

CUGUARD_DETAIL_COLD_BEGIN

namespace os {

// Runs `action` in the child after each fork. A child shares named memory with its parent, and has to stop using it.
inline void run_in_forked_children(void (*action)()) noexcept { (void)::pthread_atfork(nullptr, nullptr, action); }

// Whether a thread of this process still exists. `thread` is a value of thread_id.
inline bool is_thread_alive(int thread) noexcept {
  return cuguard_detail_system_call(__NR_tgkill, cuguard_detail_process_id(), thread, 0) == 0;
}

// Whether every other thread of this process belongs to the driver, judging by the threads' names.
inline bool is_only_thread() noexcept {
  ::glob_t found;
  if (::glob("/proc/self/task/*/comm", GLOB_NOSORT, nullptr, &found) != 0) return false;
  int program_threads = 0;
  for (std::size_t i = 0; i < found.gl_pathc && program_threads < 2; ++i) {
    char name[16] = "";
    std::FILE* const file = std::fopen(found.gl_pathv[i], "re");
    const bool was_read = file && std::fscanf(file, "%15s", name) == 1;
    if (file) std::fclose(file);
    program_threads += !was_read || (std::strcmp(name, "cuda-EvtHandlr") != 0 && std::strncmp(name, "cuda0", 5) != 0);
  }
  ::globfree(&found);
  return program_threads == 1;
}

}  // namespace os

CUGUARD_DETAIL_COLD_END
