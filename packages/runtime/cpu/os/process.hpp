// A mutex, a fork handler, a clock, and the size of the host's memory.
#pragma once

#include <pthread.h>
#include <time.h>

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

// These are declared here because <unistd.h> has short global names, such as `link` and `sync`, that programs also use.
long physical_pages() noexcept __asm__("get_phys_pages");
int page_bytes() noexcept __asm__("getpagesize");

inline std::size_t physical_memory() noexcept {
  return static_cast<std::size_t>(physical_pages()) * static_cast<std::size_t>(page_bytes());
}

}  // namespace os
CUDA_ON_CPU_END
