// Reserves, opens and releases pages of the host's memory.
#pragma once

#include <sys/mman.h>

#include <cstddef>

CUDA_ON_CPU_BEGIN
namespace os {

constexpr std::size_t largest_page = 65536;

// Reserves addresses, which fault until open_pages makes them accessible. Returns null on failure.
inline char* reserve_pages(std::size_t bytes) noexcept {
  void* const start = ::mmap(nullptr, bytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  return start == MAP_FAILED ? nullptr : static_cast<char*>(start);
}

inline bool open_pages(char* start, std::size_t bytes) noexcept {
  return ::mprotect(start, bytes, PROT_READ | PROT_WRITE) == 0;
}

inline void release_pages(char* start, std::size_t bytes) noexcept { ::munmap(start, bytes); }

}  // namespace os
CUDA_ON_CPU_END
