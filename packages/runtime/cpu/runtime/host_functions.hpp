// Runs a host function or a callback. A GPU's driver would run it later, on a thread of its own.
#pragma once

#include "../os/watchdog.hpp"
#include "calls.hpp"

CUDA_ON_CPU_BEGIN

// The data of the host function that stands for a callback.
struct stream_callback {
  static void run(void* data) noexcept {
    stream_callback own;
    {
      const acting_as backend(actor::backend);
      own = *static_cast<stream_callback*>(data);
    }
    own.function(own.stream, own.status, own.data);
  }

  cudaStreamCallback_t function;
  cudaStream_t stream;
  cudaError_t status;
  void* data;
};

CUDA_ON_CPU_COLD void warn_of_host_function(const void* function) noexcept {
  const acting_as backend(actor::backend);
  warn_of_wait(function,
               "a host function has run for 5 seconds. On the CPU, the call that queued it returns only when it ends, "
               "and other threads' CUDA calls wait until then");
}

// What fails in the function is not pending for the thread that queued it, as on a GPU.
CUDA_ON_CPU_COLD void run_host_function(cudaHostFn_t function, void* data) noexcept {
  const void* const users_function = function == stream_callback::run
                                         ? reinterpret_cast<void*>(static_cast<stream_callback*>(data)->function)
                                         : reinterpret_cast<void*>(function);
  const os::watchdog watchdog(5, warn_of_host_function, users_function);
  const cudaError_t pending = last_error;
  last_error = cudaSuccess;
  is_in_host_function = true;
  {
    const acting_as callback(actor::callback);
    function(data);
  }
  is_in_host_function = false;
  last_error = pending;
}

CUDA_ON_CPU_END
