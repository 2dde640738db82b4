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

CUGUARD_DETAIL_TRIVIAL inline bool is_handling_exception() noexcept {
  return abi::__cxa_current_exception_type() != nullptr;
}

}  // namespace detail::os
CUGUARD_DETAIL_END
