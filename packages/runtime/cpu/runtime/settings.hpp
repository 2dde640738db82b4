// The device's flags, limits and cache configuration, which are only stored, and its reset.
#pragma once

#include "graph_execs.hpp"
#include "variables.hpp"

CUDA_ON_CPU_BEGIN

// Returns null if there is no such limit.
inline std::size_t* find_limit(cudaLimit which) noexcept {
  return which >= 0 && which <= cudaLimitPersistingL2CacheSize ? device.settings.limits + which : nullptr;
}

// As on a GPU, stream-ordered memory survives, and so do variables.
CUDA_ON_CPU_COLD void reset_device() noexcept {
  (void)wait_for_device();
  while (capture_state* const capture = device.captures.any()) remove_graph(close_capture(*capture));
  while (exec_state* const exec = graph_execs.any()) remove_exec(*exec);
  while (event_state* const event = device.events.any()) remove_event(*event);
  while (stream_state* const stream = device.streams.any()) remove_stream(*stream);
  for (std::ptrdiff_t i = device.memory.end() - device.memory.begin(); i-- > 0;) {
    memory_region& region = *device.memory.begin()[i];
    region.has_given_address = false;
    if (region.from != origin::stream_ordered && !is_variable(region)) end_life(region);
  }
  reset_device_variables();
  device.settings = {};
  device.context_id = ++device.handles;
}

CUDA_ON_CPU_API_BEGIN

inline cudaError_t cudaSetDeviceFlags(unsigned flags) noexcept {
  return runtime_call(asks, [=] {
    const unsigned schedule = flags & cudaDeviceScheduleMask;
    if (flags > cudaDeviceMask || schedule & (schedule - 1)) return cudaErrorInvalidValue;
    return set_result(&device.settings.flags, flags | cudaDeviceMapHost);
  });
}

inline cudaError_t cudaGetDeviceFlags(unsigned* result) noexcept {
  return runtime_call(asks, [=] { return set_result(result, device.settings.flags); });
}

inline cudaError_t cudaDeviceSetLimit(cudaLimit which, std::size_t value) noexcept {
  return runtime_call(asks, [=] { return set_result(find_limit(which), value); });
}

inline cudaError_t cudaDeviceGetLimit(std::size_t* result, cudaLimit which) noexcept {
  return runtime_call(
      asks, [=] { return find_limit(which) ? set_result(result, *find_limit(which)) : cudaErrorInvalidValue; });
}

inline cudaError_t cudaDeviceSetCacheConfig(cudaFuncCache preference) noexcept {
  return runtime_call(asks, [=] { return set_result(&device.settings.cache, preference); });
}

inline cudaError_t cudaDeviceGetCacheConfig(cudaFuncCache* result) noexcept {
  return runtime_call(asks, [=] { return set_result(result, device.settings.cache); });
}

inline cudaError_t cudaCtxResetPersistingL2Cache() noexcept { return check_only(true); }

// Starts a new context. It does not recover from a fault.
inline cudaError_t cudaDeviceReset() noexcept {
  return runtime_call(waits, [] { return reset_device(), cudaSuccess; });
}

inline cudaError_t cudaThreadExit() noexcept { return cudaDeviceReset(); }

CUDA_ON_CPU_API_END
CUDA_ON_CPU_END
