// What the fence needs of the operating system.
#pragma once

#include <sys/mman.h>

#include <cstddef>

#include "../base/config.hpp"

CUGUARD_DETAIL_BEGIN
namespace detail::os {

constexpr std::size_t fence_bytes = 65536;  // a whole number of pages on every processor

// `bytes` is a multiple of `fence_bytes`. Null on failure.
CUGUARD_DETAIL_COLD char* map_between_fences(std::size_t bytes) noexcept {
  void* const all = ::mmap(nullptr, bytes + 2 * fence_bytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (all == MAP_FAILED) return nullptr;
  char* const start = static_cast<char*>(all) + fence_bytes;
  if (::mprotect(start, bytes, PROT_READ | PROT_WRITE) == 0) return start;
  ::munmap(all, bytes + 2 * fence_bytes);
  return nullptr;
}

CUGUARD_DETAIL_COLD void unmap_with_fences(char* start, std::size_t bytes) noexcept {
  ::munmap(start - fence_bytes, bytes + 2 * fence_bytes);
}

}  // namespace detail::os
CUGUARD_DETAIL_END
