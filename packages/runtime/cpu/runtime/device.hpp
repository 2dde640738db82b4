// The state of the one simulated device, and the locking and error handling that every call of the runtime goes
// through.
#pragma once

#include <cstddef>

#include "../os/process.hpp"
#include "../threads/grid.hpp"
#include "../threads/kernels.hpp"

CUDA_ON_CPU_BEGIN

// The limits are an H100's. There are fewer multiprocessors, so that a grid which is sized by their number stays quick.
constexpr uint3 largest_block{1024, 1024, 64};
constexpr uint3 largest_grid{2147483647, 65535, 65535};
constexpr std::size_t usual_shared_bytes = 48 * 1024;
constexpr std::size_t most_shared_bytes = 227 * 1024;
constexpr std::size_t most_parameter_bytes = 32764;
constexpr int multiprocessors = 4;

struct memory_region : range {
  cudaMemoryType type;
  bool is_owned;  // the runtime allocated it, and has to free it
};

struct event_state : range {
  bool is_timed;
  long long recorded_at;  // in nanoseconds; 0 until the event is recorded
};

struct device_state {
  os::mutex turn;
  std::size_t used_bytes = 0;
  std::uintptr_t handles = 1;
  unsigned long long context_id = 1;  // also the id of the default streams; it is drawn from `handles`
  table<memory_region> memory;
  table<range> streams;
  table<range> pools;
  table<event_state> events;
  kernel_table kernels;
  bool fault_was_noticed = false;
  bool was_used = false, was_forked = false;
};

inline device_state device;
inline thread_local cudaError_t last_error = cudaSuccess;

// How a call behaves after a fault. Work runs at once, but its fault comes to light as on a GPU: at the next wait, and
// from then on at nearly every call.
enum call_kind {
  describes,  // works in a lost context too
  asks,       // works until a wait has reported the fault
  queues,     // does nothing after a fault
  waits,      // reports the fault
};

// Locks the device and returns true if the call should run. Otherwise it returns false, with the call's status in
// `code`.
CUDA_ON_CPU_COLD bool begin_call(call_kind kind, cudaStream_t stream, cudaError_t& code) noexcept {
  code = is_in_kernel ? cudaErrorNotSupported : device.was_forked ? cudaErrorInitializationError : cudaSuccess;
  if (code != cudaSuccess) return false;
  device.turn.lock();
  if (!device.was_used) os::run_in_forked_children([] { device.was_forked = true; });
  device.was_used = true;
  const bool is_lost = grid.status != cudaSuccess && kind != describes;
  device.fault_was_noticed |= is_lost && kind == waits;
  const bool is_default = !stream || stream == cudaStreamLegacy || stream == cudaStreamPerThread;
  if (!is_default && !device.streams.find({stream})) code = cudaErrorInvalidResourceHandle;
  if (is_lost && device.fault_was_noticed) code = grid.status;
  if (code == cudaSuccess && !(is_lost && kind == queues)) return true;
  device.turn.unlock();
  return false;
}

// Runs `body` with the device locked, if begin_call allows it, and returns the status. It leaves the last error alone.
template <class Body>
CUDA_ON_CPU_COLD cudaError_t quiet_call(call_kind kind, cudaStream_t stream, Body body) noexcept {
  cudaError_t code;
  if (!begin_call(kind, stream, code)) return code;
  code = body();
  device.turn.unlock();
  return code;
}

// Like quiet_call, but also stores a failure as this thread's last error.
template <class Body>
CUDA_ON_CPU_COLD cudaError_t stream_call(call_kind kind, cudaStream_t stream, Body body) noexcept {
  const cudaError_t code = quiet_call(kind, stream, body);
  return code == cudaSuccess ? code : last_error = code;
}

template <class Body>
cudaError_t runtime_call(call_kind kind, Body body) noexcept {
  return stream_call(kind, nullptr, body);
}

// Stores a call's result through its output parameter, or fails if that is null.
template <class T, class Value>
cudaError_t set_result(T* result, const Value& value) noexcept {
  if (!result) return cudaErrorInvalidValue;
  *result = static_cast<T>(value);
  return cudaSuccess;
}

inline cudaError_t succeed() noexcept { return cudaSuccess; }

CUDA_ON_CPU_END
