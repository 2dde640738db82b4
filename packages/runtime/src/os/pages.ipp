// Maps pages of the host's memory.
#pragma once

#include <sys/mman.h>

#include <cstddef>
#include <cuguard/detail/base/config.hpp>

CUGUARD_DETAIL_COLD_BEGIN

namespace os {

// A second address for the first page of named memory. It is `memory` itself if the system cannot give one.
inline void* map_again(void* memory) noexcept {
  void* const alias = ::mremap(memory, 0, 4096, MREMAP_MAYMOVE);
  return alias == MAP_FAILED ? memory : alias;
}

constexpr std::size_t fence_bytes = 65536;  // a whole number of pages on every processor

// `bytes` is a multiple of `fence_bytes`. Null on failure.
inline char* map_between_fences(std::size_t bytes) noexcept {
  void* const all = ::mmap(nullptr, bytes + 2 * fence_bytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (all == MAP_FAILED) return nullptr;
  char* const start = static_cast<char*>(all) + fence_bytes;
  if (::mprotect(start, bytes, PROT_READ | PROT_WRITE) == 0) return start;
  ::munmap(all, bytes + 2 * fence_bytes);
  return nullptr;
}

inline void unmap_with_fences(char* start, std::size_t bytes) noexcept {
  ::munmap(start - fence_bytes, bytes + 2 * fence_bytes);
}

}  // namespace os

CUGUARD_DETAIL_COLD_END
