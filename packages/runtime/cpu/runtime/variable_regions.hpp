// The regions of variables. On a GPU, the host's address of a __device__ variable is not the device's, and no call
// takes it for device memory. Here the two are equal, so an address counts as the host's until the device has given it
// out.
#pragma once

#include <cstdint>
#include <cstring>

#include "regions.hpp"

CUDA_ON_CPU_BEGIN

// Whether a symbol is a variable with a marker in its name. A guard variable repeats the name of the one it guards.
inline bool has_marker(const os::symbol& symbol, const char* marker) noexcept {
  const bool is_mangled = std::strncmp(symbol.name, "_Z", 2) == 0;
  return symbol.is_writable_variable && is_mangled && symbol.name[2] != 'G' && std::strstr(symbol.name, marker);
}

// __managed__ is an ABI tag. A variable template can lose that, so `cuguard cc` gives it a namespace instead.
inline bool is_managed_variable(const os::symbol& symbol) noexcept {
  return has_marker(symbol, "B7managed") || has_marker(symbol, "__cuguard_managed_");
}

// Adds a region for each __managed__ variable in the segment of a module that holds an address.
CUDA_ON_CPU_COLD void add_managed_regions(const void* address) noexcept {
  const os::loaded_file segment = os::file_of(address);
  if (!segment.is_writable || device.searched_segments.find(segment)) return;
  os::keep_loaded(segment);
  device.searched_segments.add(segment);
  const os::symbol_table symbols(segment);
  for (std::size_t i = 0; i < symbols.size(); ++i) {
    const os::symbol each = symbols[i];
    if (!is_managed_variable(each) || !segment.overlaps({each.start}) || device.memory.find({each.start})) continue;
    device.memory.add({{each.start, os::usable_bytes(each.start, each.bytes)}, cudaMemoryTypeManaged, origin::managed});
  }
}

CUDA_ON_CPU_COLD void add_symbol_region(range variable) noexcept {
  if (device.memory.find(variable)) return;
  device.memory.add({variable, cudaMemoryTypeDevice, origin::symbol});
  const auto start = reinterpret_cast<std::uintptr_t>(variable.start);
  if (start < device.start_of_symbols) device.start_of_symbols = start;
  if (start + variable.bytes > device.end_of_symbols) device.end_of_symbols = start + variable.bytes;
}

// Notes the addresses of variables that kernels have left in memory which the host can read.
CUDA_ON_CPU_COLD void note_given_addresses(range memory) noexcept {
  const os::unchecked_reads of_padding;
  const std::uintptr_t first = device.start_of_symbols, end = device.end_of_symbols;
  for (std::size_t at = 0; first < end && at + sizeof(void*) <= memory.bytes; at += sizeof(void*)) {
    std::uintptr_t value;
    __builtin_memcpy(&value, static_cast<const char*>(memory.start) + at, sizeof value);
    if (value < first || value >= end) continue;
    if (memory_region* const region = device.memory.find({reinterpret_cast<void*>(value)}))
      region->has_given_address = true;
  }
}

// The region of a pointer that the program passes, or null. The host's address of a __device__ variable is in none.
CUDA_ON_CPU_COLD const memory_region* region_of_pointer(const void* pointer) noexcept {
  const memory_region* const region = device.memory.find({pointer});
  if (region && region->from != origin::symbol) return region;
  add_managed_regions(pointer);
  if (!region) return device.memory.find({pointer});
  for (const memory_region* const each : device.memory) {
    if (!region->has_given_address && each->type != cudaMemoryTypeDevice) note_given_addresses(*each);
  }
  return region->has_given_address ? region : nullptr;
}

CUDA_ON_CPU_END
