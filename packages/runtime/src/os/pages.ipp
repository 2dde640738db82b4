// Maps pages of the host's memory.
#pragma once

#include <sys/mman.h>

#include <cstddef>
#include <cuguard/detail/base/config.hpp>

CUGUARD_DETAIL_COLD_BEGIN

namespace os {

// Maps the first page of some named memory at a second address. Returns `memory` itself if the system cannot do that.
inline void* map_second_address(void* memory) noexcept {
  void* const alias = ::mremap(memory, 0, 4096, MREMAP_MAYMOVE);
  return alias == MAP_FAILED ? memory : alias;
}

constexpr std::size_t fence_bytes = 65536;  // a whole number of pages on every processor

// Maps memory with `fence_bytes` of inaccessible addresses on each side. `bytes` must be a multiple of `fence_bytes`.
// Returns null on failure.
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
