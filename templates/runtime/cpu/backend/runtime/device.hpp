// The one device, and what every call of the runtime goes through.
#pragma once

#include <cstddef>
#include <map>

#include "../os/process.hpp"
#include "../threads/grid.hpp"
#include "../threads/kernels.hpp"

CUDA_ON_CPU_BEGIN

// The limits are an H100's. Its multiprocessors are fewer, so that a grid which is sized by them stays quick.
constexpr uint3 largest_block{1024, 1024, 64};
constexpr uint3 largest_grid{2147483647, 65535, 65535};
constexpr std::size_t usual_shared_bytes = 48 * 1024;
constexpr std::size_t most_shared_bytes = 227 * 1024;
constexpr std::size_t most_parameter_bytes = 32764;
constexpr int multiprocessors = 4;

struct memory_region {
  std::size_t bytes;
  cudaMemoryType type;
  bool is_owned;  // by the runtime
};

struct event_state {
  bool is_timed;
  long long recorded_at;  // 0 before then
};

struct device_state {
  std::size_t total_bytes = os::physical_memory() / 2;
  std::size_t used_bytes = 0;
  std::map<const char*, memory_region> memory;
  std::uintptr_t last_handle = 0x1000;  // none is used twice
  std::map<const void*, bool> streams;
  std::map<const void*, event_state> events;
  kernel_table kernels;
  bool fault_was_noticed = false;
};

inline thread_local cudaError_t last_error = cudaSuccess;
inline bool was_forked = false;

// It is never destroyed, so that the destructors of globals can use it.
inline device_state& the_device() {
  static device_state& device = (os::run_in_forked_children([] { was_forked = true; }), *new device_state);
  return device;
}

// Work runs at once, but its fault comes to light as on a GPU: at the next wait, and from then on at nearly every call.
enum call_kind {
  describes,  // works in a lost context too
  asks,
  queues,  // does nothing after a fault
  waits,
};

// Gives what `body` does with the device, unless the device's state decides.
template <class Body>
cudaError_t quiet_call(call_kind kind, Body body) noexcept {
  if (is_in_kernel) return cudaErrorNotSupported;
  if (was_forked) return cudaErrorInitializationError;
  device_state& device = the_device();
  const os::turn turn;
  if (grid.status == cudaSuccess || kind == describes) return body(device);
  device.fault_was_noticed |= kind == waits;
  return device.fault_was_noticed ? grid.status : kind == queues ? cudaSuccess : body(device);
}

// The same, and leaves a failure pending.
template <class Body>
cudaError_t runtime_call(call_kind kind, Body body) noexcept {
  const cudaError_t code = quiet_call(kind, body);
  if (code != cudaSuccess) last_error = code;
  return code;
}

template <class T, class Value>
cudaError_t give(T* result, const Value& value) noexcept {
  if (!result) return cudaErrorInvalidValue;
  *result = static_cast<T>(value);
  return cudaSuccess;
}

inline bool is_stream(const device_state& device, cudaStream_t stream) noexcept {
  return !stream || stream == cudaStreamLegacy || stream == cudaStreamPerThread || device.streams.count(stream) > 0;
}

template <class Body>
cudaError_t stream_call(call_kind kind, cudaStream_t stream, Body body) noexcept {
  return runtime_call(kind, [&](device_state& device) {
    return is_stream(device, stream) ? body(device) : cudaErrorInvalidResourceHandle;
  });
}

inline cudaError_t succeed(device_state&) noexcept { return cudaSuccess; }

CUDA_ON_CPU_END
