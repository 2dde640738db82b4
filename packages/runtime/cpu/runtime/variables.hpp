// The program's __device__ and __constant__ variables, with the values that a reset gives them again. Only `cuguard cc`
// can tell them from the host's variables, and it registers each one when the program starts.
#pragma once

#include <cstdlib>
#include <cstring>

#include "calls.hpp"

CUDA_ON_CPU_BEGIN

struct device_variable : range {
  const void* initial;  // null if every byte starts as zero
};

inline table<device_variable> device_variables;

CUDA_ON_CPU_COLD void add_device_variable(char* start, std::size_t bytes, const char* name) noexcept {
  (void)quiet_call(describes, [=] {
    if (bytes == 0 || device_variables.find({start, bytes})) return cudaSuccess;  // each file adds an inline variable
    os::keep_loaded(os::file_of(start));
    const bool is_zero = *start == 0 && std::memcmp(start, start + 1, bytes - 1) == 0;
    device_variables.add({{start, bytes}, is_zero ? nullptr : std::memcpy(new char[bytes], start, bytes)});
    if (checks) checks->add_variable(start, bytes, name);
    return cudaSuccess;
  });
}

CUDA_ON_CPU_COLD void reset_device_variables() noexcept {
  for (const device_variable* const each : device_variables) {
    void* const start = const_cast<void*>(each->start);
    each->initial ? std::memcpy(start, each->initial, each->bytes) : std::memset(start, 0, each->bytes);
  }
}

CUDA_ON_CPU_END
