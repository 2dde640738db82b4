// What a check needs of the operating system. This folder is the Linux version.
#pragma once

#include <cxxabi.h>

#include <cstdio>
#include <cstdlib>
#include <cstring>

#include "../base/config.hpp"
#include "process.h"

CUGUARD_DETAIL_BEGIN
namespace detail::os {

// Differs from the process's own id after a fork. It is 0 in code that runs before this header's initialiser.
CUGUARD_DETAIL_LOCAL const int loading_process = cuguard_detail_process_id();

// These are declared under names of our own, as in process.h, so that a check brings no system header with it.
void* map_memory(void* at, std::size_t bytes, int rights, int flags, int descriptor, long offset) noexcept
    __asm__("mmap");
int make_memory_file(const char* name, unsigned flags) noexcept __asm__("memfd_create");
int close_descriptor(int descriptor) noexcept __asm__("close");
int get_limit(int resource, unsigned long (*soft_and_hard)[2]) noexcept __asm__("getrlimit");

// Maps zeroed memory for the life of the process, under a name that find_named_memory can search for. Null on failure.
CUGUARD_DETAIL_COLD void* map_named_memory(const char* name, std::size_t bytes) noexcept {
  constexpr int read_and_write = 3, shared = 1, private_and_anonymous = 0x22, file_size = 1, close_on_exec = 1;
  void* const failed = reinterpret_cast<void*>(-1L);
  void* memory = failed;
  // This counts as a file, so `ulimit -f` could end the process. Under such a limit the memory goes without its name.
  unsigned long limit[2];
  if (get_limit(file_size, &limit) == 0 && limit[0] < bytes) {
    memory = map_memory(nullptr, bytes, read_and_write, private_and_anonymous, -1, 0);
  } else if (const int descriptor = make_memory_file(name, close_on_exec); descriptor >= 0) {
    if (cuguard_detail_resize(descriptor, static_cast<long>(bytes)) == 0)
      memory = map_memory(nullptr, bytes, read_and_write, shared, descriptor, 0);
    close_descriptor(descriptor);
  }
  return memory == failed ? nullptr : memory;
}

// The first memory of that name, mapped by any part of this process, that `wanted` accepts. Null if there is none.
CUGUARD_DETAIL_COLD void* find_named_memory(const char* name, bool (*wanted)(const void*)) noexcept {
  std::FILE* maps = std::fopen("/proc/self/maps", "re");
  if (!maps) return nullptr;
  void* found = nullptr;
  char* line = nullptr;  // not for fgets, whose fortified form warns in unoptimised code
  std::size_t capacity = 0;
  char path[64];
  while (!found && ::getline(&line, &capacity, maps) > 0) {
    void* start = nullptr;
    unsigned long offset = 0;
    const bool parsed = std::sscanf(line, "%p-%*s rw-s %lx %*s %*s /memfd:%63s", &start, &offset, path) == 3;
    if (parsed && offset == 0 && std::strcmp(path, name) == 0 && wanted(start)) found = start;
  }
  std::free(line);
  std::fclose(maps);
  return found;
}

// The C library passes an exit handler the status too, although the C++ ABI does not declare that.
int add_exit_handler(void (*handler)(void*, int status), void* argument, void* module) noexcept __asm__("__cxa_atexit");
int add_quick_exit_handler(void (*handler)(void*, int status), void* module) noexcept __asm__("__cxa_at_quick_exit");
void exit_with(void* status, int) __asm__("exit");
extern char own_module __asm__("__dso_handle") __attribute__((visibility("hidden")));
static void start_thread_sanitizer() __attribute__((weakref("__tsan_init")));

// Runs `Action` at exit, or when this shared library is unloaded. It is told whether the process is known to be exiting
// with a code other than 0. One that is added while the process exits still runs.
template <void (*Action)(bool is_failing) noexcept>
CUGUARD_DETAIL_COLD void run_at_exit() noexcept {
  // ThreadSanitizer wraps exit handlers, and does not pass the status on.
  const auto handler = [](void*, int status) { Action(!start_thread_sanitizer && (status & 255) != 0); };
  (void)add_exit_handler(handler, nullptr, &own_module);
}

template <void (*Action)(bool is_failing) noexcept>
CUGUARD_DETAIL_COLD void run_at_quick_exit() noexcept {
  (void)add_quick_exit_handler([](void*, int status) { Action((status & 255) != 0); }, &own_module);
}

// Makes the exit code 1. The handler is exit itself, so it outlives this library. When glibc's exit is called from a
// handler, it runs the remaining handlers, flushes the streams, and ends with the new status.
CUGUARD_DETAIL_COLD void force_failing_exit() noexcept {
  (void)add_exit_handler(exit_with, reinterpret_cast<void*>(1), nullptr);
}

CUGUARD_DETAIL_TRIVIAL inline bool is_handling_exception() noexcept {
  return abi::__cxa_current_exception_type() != nullptr;
}

}  // namespace detail::os
CUGUARD_DETAIL_END
