// Process ids, file operations and the time, for C and C++. The C library's functions are declared under names of our
// own: strict C99 hides some, and <unistd.h> has short global names (read, link, pause) that would collide with users'
// kernels.
#pragma once

#include <asm/unistd.h>
#include <stdio.h>
#include <string.h>
#include <sys/time.h>

#include "../base/c_and_cpp.h"

#ifdef __cplusplus
CUGUARD_DETAIL_BEGIN
namespace detail {
#endif

int cuguard_detail_process_id(void) __asm__("getpid");
int cuguard_detail_host_name(char* name, size_t capacity) __asm__("gethostname");
int cuguard_detail_make_folder(const char* path, unsigned mode) __asm__("mkdir");
int cuguard_detail_descriptor(FILE* file) __asm__("fileno");
int cuguard_detail_resize(int descriptor, long bytes) __asm__("ftruncate");
long cuguard_detail_system_call(long number, ...) __asm__("syscall");
unsigned long cuguard_detail_aux_value(unsigned long which) __asm__("getauxval");

// cuguard uses the lock of stderr as a process-wide mutex, since every module shares it without any symbol of ours.
void cuguard_detail_lock(FILE* stream) __asm__("flockfile");
void cuguard_detail_unlock(FILE* stream) __asm__("funlockfile");

#ifdef __cplusplus
}  // namespace detail
CUGUARD_DETAIL_END
#endif

CUGUARD_DETAIL_C_BEGIN

// The operating system's id for this thread, as top and gdb show it.
#define CUGUARD_DETAIL_THREAD_ID() cuguard_detail_system_call(__NR_gettid)

CUGUARD_DETAIL_C_FUNCTION long long cuguard_detail_microseconds(void) {
  struct timeval now;
  gettimeofday(&now, NULL);
  return now.tv_sec * 1000000LL + now.tv_usec;
}

// A random 24-bit number that stays the same throughout one run of a program. It keeps the names of report files apart
// in containers, which reuse process ids and host names.
CUGUARD_DETAIL_C_FUNCTION unsigned cuguard_detail_run_id(void) {
  const unsigned long address = cuguard_detail_aux_value(25);  // AT_RANDOM
  const unsigned char* random_bytes;
  unsigned hash = 0;
  memcpy(&random_bytes, &address, sizeof random_bytes);
  for (int i = 0; address && i < 16; ++i) hash = (hash ^ random_bytes[i]) * 16777619u;
  return hash >> 8;
}

CUGUARD_DETAIL_C_END
