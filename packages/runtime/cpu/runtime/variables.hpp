// The program's __device__ and __constant__ variables, with the values that a reset gives them again. Only `cuguard cc`
// can tell them from the host's variables, and it registers each one when the program starts. As on a GPU, a
// __managed__ variable keeps its value through a reset.
#pragma once

#include <cstdlib>
#include <cstring>

#include "calls.hpp"
#include "variable_regions.hpp"

CUDA_ON_CPU_BEGIN

struct device_variable : range {
  const void* initial;  // null if every byte starts as zero
};

inline table<device_variable> device_variables;
inline table<range> modules_with_instances;

inline bool is_all_zero(const char* start, std::size_t bytes) noexcept {
  return *start == 0 && std::memcmp(start, start + 1, bytes - 1) == 0;
}

CUDA_ON_CPU_COLD void add_device_variable(char* start, std::size_t bytes, const char* name) noexcept {
  if (bytes == 0 || device_variables.find({start, bytes})) return;  // each file adds an inline variable
  os::keep_loaded(os::file_of(start));
  const void* const initial = is_all_zero(start, bytes) ? nullptr : std::memcpy(new char[bytes], start, bytes);
  device_variables.add({{start, bytes}, initial});
  add_symbol_region({start, bytes});
  if (checks) checks->add_variable(start, bytes, name);
}

// Adds the instances of a module's variable templates. The translation cannot list them, so it marks their symbols.
CUDA_ON_CPU_COLD void add_template_instances(const os::loaded_file& module) noexcept {
  if (modules_with_instances.find(module)) return;
  modules_with_instances.add(module);
  const os::symbol_table symbols(module);
  for (std::size_t i = 0; i < symbols.size(); ++i) {
    const os::symbol each = symbols[i];
    if (has_marker(each, "__cuguard_device_"))
      add_device_variable(each.start, os::usable_bytes(each.start, each.bytes), each.name);
  }
}

// An unchanged variable is not written, because a constant instance of a template may be in read-only memory.
CUDA_ON_CPU_COLD void reset_device_variables() noexcept {
  const os::unchecked_reads of_padding;
  for (const device_variable* const each : device_variables) {
    char* const start = static_cast<char*>(const_cast<void*>(each->start));
    if (each->initial ? std::memcmp(start, each->initial, each->bytes) == 0 : is_all_zero(start, each->bytes)) continue;
    each->initial ? std::memcpy(start, each->initial, each->bytes) : std::memset(start, 0, each->bytes);
  }
}

CUDA_ON_CPU_END
