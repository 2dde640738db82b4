// Sees what the program does through the C library, which has no instrumentation. The linker's --wrap=NAME sends the
// program's calls to __wrap_NAME, and calls the real function __real_NAME.
#pragma once

#include <pthread.h>
#include <semaphore.h>

#include <cstdio>

#include "accesses.hpp"

// The real function is weak, since only a build with a check has the linker's option.
#define CUDA_ON_CPU_WRAP(result, name, parameters, arguments, ...)  \
  extern "C" __attribute__((weak)) result __real_##name parameters; \
  extern "C" result __wrap_##name parameters {                      \
    using namespace cuda_on_cpu::checking;                          \
    __VA_ARGS__;                                                    \
    return __real_##name arguments;                                 \
  }

#define CUDA_ON_CPU_READS(start, bytes) on_access(start, bytes, access_kind::read, __builtin_return_address(0))
#define CUDA_ON_CPU_WRITES(start, bytes) on_access(start, bytes, access_kind::write, __builtin_return_address(0))

#define CUDA_ON_CPU_WRAP_COPY(name)                                                                 \
  CUDA_ON_CPU_WRAP(void*, name, (void* to, const void* from, std::size_t bytes), (to, from, bytes), \
                   CUDA_ON_CPU_READS(from, bytes), CUDA_ON_CPU_WRITES(to, bytes))
#define CUDA_ON_CPU_WRAP_FILL(name)                                                           \
  CUDA_ON_CPU_WRAP(void*, name, (void* to, int value, std::size_t bytes), (to, value, bytes), \
                   CUDA_ON_CPU_WRITES(to, bytes))
#define CUDA_ON_CPU_WRAP_COMPARISON(name)                                                       \
  CUDA_ON_CPU_WRAP(int, name, (const void* a, const void* b, std::size_t bytes), (a, b, bytes), \
                   CUDA_ON_CPU_READS(a, bytes), CUDA_ON_CPU_READS(b, bytes))

CUDA_ON_CPU_WRAP_COPY(memcpy)
CUDA_ON_CPU_WRAP_COPY(memmove)
CUDA_ON_CPU_WRAP_FILL(memset)
CUDA_ON_CPU_WRAP_COMPARISON(memcmp)
CUDA_ON_CPU_WRAP_COMPARISON(bcmp)
CUDA_ON_CPU_WRAP(std::size_t, fwrite, (const void* from, std::size_t each, std::size_t count, std::FILE* file),
                 (from, each, count, file), CUDA_ON_CPU_READS(from, each* count))
CUDA_ON_CPU_WRAP(std::size_t, fread, (void* to, std::size_t each, std::size_t count, std::FILE* file),
                 (to, each, count, file), CUDA_ON_CPU_WRITES(to, each* count))
CUDA_ON_CPU_WRAP(int, pthread_mutex_unlock, (pthread_mutex_t * mutex), (mutex), on_signal(mutex))
CUDA_ON_CPU_WRAP(int, pthread_mutex_lock, (pthread_mutex_t * mutex), (mutex), on_lock(mutex))
CUDA_ON_CPU_WRAP(int, pthread_mutex_trylock, (pthread_mutex_t * mutex), (mutex), on_lock(mutex))
CUDA_ON_CPU_WRAP(int, pthread_rwlock_unlock, (pthread_rwlock_t * lock), (lock), on_signal())
CUDA_ON_CPU_WRAP(long, write, (int file, const void* from, std::size_t bytes), (file, from, bytes),
                 CUDA_ON_CPU_READS(from, bytes), on_signal())
CUDA_ON_CPU_WRAP(int, sem_post, (sem_t * semaphore), (semaphore), on_signal())
