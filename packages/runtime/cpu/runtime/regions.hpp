// The regions of memory that the device knows. Device memory comes from the heap, at exactly the size asked for, so
// that a memory checker sees an overrun of even one byte.
#pragma once

#include <cstddef>
#include <cstdlib>

#include "device.hpp"

CUDA_ON_CPU_BEGIN

// The size of the device's memory, which is half of the host's. Every allocation is filled at once, so the host must
// really have room for it.
inline std::size_t total_bytes() noexcept {
  static const std::size_t bytes = os::physical_memory() / 2;
  return bytes;
}

inline cudaMemoryType type_of(const void* address) noexcept {
  const memory_region* const region = device.memory.find({address});
  return region ? region->type : cudaMemoryTypeUnregistered;
}

inline bool is_variable(const memory_region& region) noexcept {
  return region.from == origin::symbol || region.from == origin::managed;
}

// Returns the region that starts exactly at `start`, or null.
inline memory_region* region_starting_at(const void* start) noexcept {
  memory_region* const region = device.memory.find({start});
  return region && region->start == start ? region : nullptr;
}

// The number of bytes from `address` to the end of the region that holds it.
inline std::size_t bytes_from(const void* address, const memory_region& region) noexcept {
  return static_cast<std::size_t>(static_cast<const char*>(region.start) + region.bytes -
                                  static_cast<const char*>(address));
}

// Makes a region usable, and poisons it unless it is the program's own memory.
inline void begin_life(memory_region& region) noexcept {
  if (region.from != origin::registered) os::poison(const_cast<void*>(region.start), region.bytes);
  if (checks && !region.is_live) checks->add_memory(region.start, region.bytes, region.type);
  region.is_live = true;
}

// Removes a region, and frees its memory, unless it is live or a graph's node refers to it.
CUDA_ON_CPU_COLD void remove_if_unused(memory_region& region) noexcept {
  if (region.is_live || region.nodes > 0) return;
  if (region.from != origin::registered) device.used_bytes -= region.bytes;
  if (pool_state* const pool = device.pools.find({region.pool})) pool->used -= region.bytes;
  if (region.from == origin::allocated || region.from == origin::stream_ordered)
    std::free(const_cast<void*>(region.start));
  device.memory.remove(&region);
}

inline void end_life(memory_region& region) noexcept {
  if (checks && region.is_live) checks->remove_memory(region.start, region.bytes);
  region.is_live = false;
  remove_if_unused(region);
}

// Allocates a region that is not yet live. Returns null if there is no memory.
CUDA_ON_CPU_COLD memory_region* new_region(std::size_t bytes, cudaMemoryType type, origin from) noexcept {
  void* start = nullptr;
  if (bytes > total_bytes() - device.used_bytes || ::posix_memalign(&start, 256, bytes) != 0) return nullptr;
  device.used_bytes += bytes;
  // Drop any stale regions here. A program may have freed memory of its own without unregistering it.
  while (memory_region* const stale = device.memory.find({start, bytes})) {
    if (checks && stale->is_live) checks->remove_memory(stale->start, stale->bytes);
    device.memory.remove(stale);
  }
  return &device.memory.add({{start, bytes}, type, from});
}

CUDA_ON_CPU_END
