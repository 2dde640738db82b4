// The locking and error handling that every call of the runtime goes through.
#pragma once

#include "device.hpp"

// A null stream is the legacy or the per-thread default stream, depending on how each file is compiled. So the
// runtime's functions are in a namespace that is named for that setting, and all other functions take a named_stream.
#ifdef CUDA_API_PER_THREAD_DEFAULT_STREAM
#define CUDA_ON_CPU_STREAM_MODE cuda_on_cpu_per_thread_stream
#define CUDA_ON_CPU_DEFAULT_STREAM cudaStreamPerThread
#else
#define CUDA_ON_CPU_STREAM_MODE cuda_on_cpu_legacy_stream
#define CUDA_ON_CPU_DEFAULT_STREAM cudaStreamLegacy
#endif

#define CUDA_ON_CPU_API_BEGIN \
  namespace api {             \
  inline namespace CUDA_ON_CPU_STREAM_MODE {
#define CUDA_ON_CPU_API_END \
  }                         \
  }

CUDA_ON_CPU_BEGIN

inline namespace CUDA_ON_CPU_STREAM_MODE {
struct default_stream {
  static cudaStream_t get() noexcept { return CUDA_ON_CPU_DEFAULT_STREAM; }
};
}  // namespace CUDA_ON_CPU_STREAM_MODE

// A stream's handle that is never null.
struct named_stream {
  template <class Default = default_stream>
  named_stream(cudaStream_t stream) noexcept : handle(stream ? stream : Default::get()) {}

  cudaStream_t handle;
};

inline thread_local cudaError_t last_error = cudaSuccess;
inline thread_local bool is_in_host_function = false;

// How a call behaves after a fault. Work runs at once, but its fault comes to light as on a GPU: at the next wait, and
// from then on at nearly every call.
enum call_kind {
  describes,  // works in a lost context too
  asks,       // works until a wait has reported the fault
  queues,     // does nothing after a fault
  waits,      // reports the fault
};

// Refers to a lambda that returns a status. It spares every file from compiling the functions below for each lambda.
class call_body {
 public:
  template <class Lambda>
  call_body(const Lambda& lambda) noexcept : lambda_(&lambda), run_(run<Lambda>) {}
  cudaError_t operator()() const noexcept { return run_(lambda_); }

 private:
  template <class Lambda>
  static cudaError_t run(const void* lambda) noexcept {
    return (*static_cast<const Lambda*>(lambda))();
  }

  const void* lambda_;
  cudaError_t (*run_)(const void*) noexcept;
};

// Runs `body` with the device locked, unless the context is lost, and returns the status. It leaves the last error
// alone.
CUDA_ON_CPU_COLD cudaError_t quiet_call(call_kind kind, call_body body) noexcept {
  const acting_as backend(actor::backend);
  if (is_in_kernel) return cudaErrorNotSupported;
  if (is_in_host_function) return cudaErrorNotPermitted;
  if (device.was_forked) return cudaErrorInitializationError;
  device.turn.lock();
  // Kernels and variables are registered before main, and a program may still fork after that.
  if (!device.was_used && kind != describes) {
    os::run_in_forked_children([] { device.was_forked = true; });
    device.was_used = true;
  }
  const bool is_lost = grid.status != cudaSuccess && kind != describes;
  device.fault_was_noticed |= is_lost && kind == waits;
  cudaError_t code = cudaSuccess;
  if (is_lost && device.fault_was_noticed) {
    code = grid.status;
  } else if (!is_lost || kind != queues) {
    code = body();
  }
  device.turn.unlock();
  return code;
}

// Like quiet_call, but also stores a failure as this thread's last error.
CUDA_ON_CPU_COLD cudaError_t runtime_call(call_kind kind, call_body body) noexcept {
  const cudaError_t code = quiet_call(kind, body);
  return code == cudaSuccess ? code : last_error = code;
}

// Stores a call's result through its output parameter, or fails if that is null.
template <class T, class Value>
cudaError_t set_result(T* result, const Value& value) noexcept {
  if (!result) return cudaErrorInvalidValue;
  *result = static_cast<T>(value);
  return cudaSuccess;
}

inline cudaError_t valid_if(bool is_valid, cudaError_t otherwise = cudaErrorInvalidValue) noexcept {
  return is_valid ? cudaSuccess : otherwise;
}

// Runs a call that has nothing to do on the CPU but check its arguments.
inline cudaError_t check_only(bool is_valid, cudaError_t otherwise = cudaErrorInvalidValue) noexcept {
  return runtime_call(asks, [=] { return valid_if(is_valid, otherwise); });
}

// Tells the checks of a call that fails for its pointer, and returns false.
inline bool refuse_pointer(const void* start, const char* reason) noexcept {
  if (checks) checks->refuse_pointer(start, reason);
  return false;
}

CUDA_ON_CPU_END
