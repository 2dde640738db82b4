// The program's variables in device memory, with the values that a reset gives them again. Only `cuguard cc` can tell
// them all from the host's variables, and it registers them when the program starts.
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
inline table<range> modules_with_added_variables;

inline bool is_all_zero(const char* start, std::size_t bytes) noexcept {
  return *start == 0 && std::memcmp(start, start + 1, bytes - 1) == 0;
}

CUDA_ON_CPU_COLD void add_device_variable(char* start, std::size_t bytes, const char* name, bool is_managed) noexcept {
  if (bytes == 0 || device_variables.find({start, bytes})) return;  // each file adds an inline variable
  os::keep_loaded(os::file_of(start));
  const void* const initial = is_all_zero(start, bytes) ? nullptr : std::memcpy(new char[bytes], start, bytes);
  device_variables.add({{start, bytes}, initial});
  is_managed ? add_managed_regions(start) : add_symbol_region({start, bytes});
  if (checks && !is_managed) checks->add_variable(start, bytes, name);
}

// Adds the variables that a module's symbol table shows to be in device memory. Those are the __managed__ ones, and the
// instances of variable templates, which the translation cannot list.
CUDA_ON_CPU_COLD void add_variables_by_symbol(const os::loaded_file& module) noexcept {
  if (modules_with_added_variables.find(module)) return;
  modules_with_added_variables.add(module);
  const os::symbol_table symbols(module);
  for (std::size_t i = 0; i < symbols.size(); ++i) {
    const os::symbol each = symbols[i];
    if (is_managed_variable(each) || has_marker(each, "__cuguard_device_"))
      add_device_variable(each.start, os::usable_bytes(each.start, each.bytes), each.name, is_managed_variable(each));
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
