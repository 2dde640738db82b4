// Guards and shared memory on a GPU. cpu_guards.hpp defines the same functions.
#pragma once

#include "../../views/guard_mode.hpp"
#include "gpu_guard_failure.cuh"
#include "host_guard.hpp"

CUGUARD_DETAIL_BEGIN
namespace detail {

// Reports a failed guard. The host raises a failure. In a kernel this returns, and under guard_mode::stop the caller
// must then call end_stopped_thread.
template <guard_mode Mode>
CUGUARD_DETAIL_GUARDED void report_violation([[maybe_unused]] guard_token token, const violation& found,
                                             const char* message, const call_site& at) {
#ifdef __CUDA_ARCH__
  if constexpr (Mode == guard_mode::skip) {
    record_skip(token, found, message, at);
  } else {
    record_stop(token, found, message, at);
  }
#else
  fail_on_host(found, message, at);
#endif
}

// This must be in the kernel's own code, after the calls that report. ptxas assumes that every call returns, and would
// otherwise keep the kernel's registers alive through them.
[[noreturn]] CUGUARD_DETAIL_INLINE void end_stopped_thread() noexcept {
#ifdef __CUDA_ARCH__
  end_thread();
#else
  __builtin_unreachable();
#endif
}

template <class T>
CUGUARD_DETAIL_INLINE T& skipped_element([[maybe_unused]] T* elements) noexcept {
#ifdef __CUDA_ARCH__
  return dummy_element<T>();
#else
  return *elements;  // never reached: the host has raised
#endif
}

// The token for a view that is made from a pointer or a container. In a kernel it is 0, which selects the file's token.
CUGUARD_DETAIL_INLINE guard_token new_view_token() noexcept {
#ifdef __CUDA_ARCH__
  return 0;
#else
  return view_token(0);
#endif
}

#ifdef __CUDACC__
__device__ __forceinline__ unsigned char* dynamic_shared_start() noexcept {
  extern __shared__ __align__(16) unsigned char cuguard_detail_shared[];
  return cuguard_detail_shared;
}

__device__ __forceinline__ std::size_t dynamic_shared_size() noexcept {
  unsigned size;
  asm("mov.u32 %0, %%dynamic_smem_size;" : "=r"(size));
  return size;
}
#endif

}  // namespace detail
CUGUARD_DETAIL_END
