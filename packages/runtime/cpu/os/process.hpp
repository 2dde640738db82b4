// A mutex, a fork handler, a clock, and the size of the host's memory.
#pragma once

#include <pthread.h>
#include <time.h>
#include <unistd.h>

#include <cstddef>

CUDA_ON_CPU_BEGIN
namespace os {

struct mutex {
  void lock() noexcept { ::pthread_mutex_lock(&native); }
  void unlock() noexcept { ::pthread_mutex_unlock(&native); }

  ::pthread_mutex_t native = PTHREAD_MUTEX_INITIALIZER;
};

inline void run_in_forked_children(void (*action)()) noexcept { (void)::pthread_atfork(nullptr, nullptr, action); }

inline long long nanoseconds_now() noexcept {
  ::timespec now;
  ::clock_gettime(CLOCK_MONOTONIC, &now);
  return now.tv_sec * 1'000'000'000ll + now.tv_nsec;
}

inline std::size_t physical_memory() noexcept {
  return static_cast<std::size_t>(::sysconf(_SC_PHYS_PAGES)) * static_cast<std::size_t>(::sysconf(_SC_PAGESIZE));
}

}  // namespace os
CUDA_ON_CPU_END
