// What launches and guards need of the operating system. It is apart, so that plain checks do not compile its includes.
#pragma once

#include <cxxabi.h>
#include <pthread.h>
#include <sys/mman.h>

#include <cstdio>
#include <cstdlib>
#include <cstring>

#include "../text.hpp"

CUGUARD_DETAIL_BEGIN
namespace detail::os {

// Maps zeroed memory for the life of the process, under a name that find_named_memory can search for. Null on failure.
CUGUARD_DETAIL_COLD void* map_named_memory(const char* name, std::size_t bytes) noexcept {
  const int descriptor = ::memfd_create(name, MFD_CLOEXEC);
  std::FILE* file = descriptor < 0 ? nullptr : ::fdopen(descriptor, "w+");
  if (!file) return nullptr;
  const bool sized = std::fseek(file, static_cast<long>(bytes) - 1, SEEK_SET) == 0 && std::fputc(0, file) == 0 &&
                     std::fflush(file) == 0;
  void* memory = sized ? ::mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, 0) : MAP_FAILED;
  std::fclose(file);
  return memory == MAP_FAILED ? nullptr : memory;
}

// A forked child shares named memory with its parent, and has to be told to leave it alone.
CUGUARD_DETAIL_COLD void run_in_forked_children(void (*action)()) noexcept {
  (void)::pthread_atfork(nullptr, nullptr, action);
}

CUGUARD_DETAIL_COLD void demangle(const char* symbol, text& readable) noexcept {
  // An extern "C" name such as "f" would otherwise be read as a type.
  char* result = std::strncmp(symbol, "_Z", 2) == 0 ? abi::__cxa_demangle(symbol, nullptr, nullptr, nullptr) : nullptr;
  readable.add("%s", result ? result : symbol);
  std::free(result);
}

}  // namespace detail::os
CUGUARD_DETAIL_END
