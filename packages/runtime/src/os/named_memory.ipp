// Memory that any module of this process can find by its name, with no shared symbol. All of src/os is for Linux.
#pragma once

#include <cuguard/detail/os/process.h>
#include <cstdio>
#include <cstdlib>
#include <cstring>

CUGUARD_DETAIL_BEGIN
namespace detail {

namespace os {

// These are declared under names of our own, as in process.h, so that a check brings no system header with it.
void* map_memory(void* at, std::size_t bytes, int rights, int flags, int descriptor, long offset) noexcept
    __asm__("mmap");
int make_memory_file(const char* name, unsigned flags) noexcept __asm__("memfd_create");
int close_descriptor(int descriptor) noexcept __asm__("close");
int get_limit(int resource, unsigned long (*soft_and_hard)[2]) noexcept __asm__("getrlimit");

}  // namespace os

}  // namespace detail
CUGUARD_DETAIL_END

CUGUARD_DETAIL_COLD_BEGIN

namespace os {

// Maps zeroed memory for the life of the process, under a name that find_named_memory can search for. Returns null on
// failure.
inline void* map_named_memory(const char* name, std::size_t bytes) noexcept {
  constexpr int read_and_write = 3, shared = 1, private_and_anonymous = 0x22, file_size = 1, close_on_exec = 1;
  void* const failed = reinterpret_cast<void*>(-1L);
  void* memory = failed;
  // Named memory counts as a file, so exceeding `ulimit -f` would end the process. Under such a limit the memory is
  // mapped without a name.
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

// Returns the first mapping of that name, made by any module, that `wanted` accepts, or null if there is none.
inline void* find_named_memory(const char* name, bool (*wanted)(const void*)) noexcept {
  std::FILE* maps = std::fopen("/proc/self/maps", "re");
  if (!maps) return nullptr;
  void* found = nullptr;
  char* line = nullptr;  // getline is used because the fortified fgets warns in unoptimised code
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

}  // namespace os

CUGUARD_DETAIL_COLD_END
