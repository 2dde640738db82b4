// Sends a repeated launch straight to the driver. That skips the runtime's look-up of the kernel, and the time saved
// pays for the launch record.
#pragma once

#include <cstddef>
#include <cstdint>

#include "../record/recording.ipp"
#include "launch_attributes.ipp"

CUGUARD_DETAIL_SOURCE_BEGIN

// A cached driver handle for a kernel on one stream. A stream's id is never reused, even after cudaDeviceReset, so an
// entry cannot match once its context has gone.
struct known_function {
  const void* kernel;
  unsigned long long stream_id;
  cudaFunction_t function;
};

inline thread_local known_function known_functions[256] = {};

// Caches the handle of a kernel that has just been launched. Another module's kernel is not cached, since it could be
// unloaded and its address given to a new one.
[[gnu::cold]] inline void remember_function(known_function& known, const launch_entry& launched) noexcept {
  if (!os::is_own_code(launched.kernel)) return;
  known = {launched.kernel, launched.stream_id, nullptr};
  const cudaError_t code = cudaGetFuncBySymbol(&known.function, launched.kernel);
  if (code == cudaSuccess) return;
  known = {};
  clear_pending_error(code);
}

// Launches through the driver if the kernel's handle is cached, and otherwise through the runtime. A launch that the
// driver refuses is tried again through the runtime, so that it fails in the same way on both paths.
[[gnu::always_inline]] inline cudaError_t launch_without_options(const void* kernel, const launch_request& request,
                                                                 void** arguments,
                                                                 const launch_in_progress& launch) noexcept {
  const dim3 grid = to_dim3(request.grid), block = to_dim3(request.block);
  const auto shared = static_cast<unsigned>(request.shared_bytes.bits);
  const unsigned long long stream_id = launch.slot ? launch.stream.id : 0;
  known_function& known =
      known_functions[(reinterpret_cast<std::uintptr_t>(kernel) + stream_id) * 0x9e3779b97f4a7c15ull >> 56];
  const auto direct = stream_id ? __atomic_load_n(&module_driver.launch, __ATOMIC_RELAXED) : nullptr;
  if (CUGUARD_DETAIL_USUALLY(direct) && CUGUARD_DETAIL_USUALLY(known.kernel == kernel) &&
      CUGUARD_DETAIL_USUALLY(known.stream_id == stream_id)) {
    const int refusal = direct(known.function, grid.x, grid.y, grid.z, block.x, block.y, block.z, shared,
                               request.stream, arguments, nullptr);
    if (refusal == 0) return cudaSuccess;
    cuguard_detail_mark_handled("driver", refusal);
  }
  const cudaError_t code = cudaLaunchKernel(kernel, grid, block, arguments, shared, request.stream);
  if (code == cudaSuccess && direct) remember_function(known, launch.slot->entry);
  return code;
}

CUGUARD_DETAIL_SOURCE_END
