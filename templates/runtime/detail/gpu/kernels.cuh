// Guards, shared memory and launches on a GPU. backend.hpp lists what this has to define.
#pragma once

#include "../guards/guard_tokens.hpp"
#include "../guards/host_violation.hpp"
#include "guard_failure.cuh"

CUGUARD_DETAIL_BEGIN
namespace detail {

template <guard_mode Mode>
CUGUARD_DETAIL_MAY_FAIL CUGUARD_DETAIL_INLINE void on_violation([[maybe_unused]] guard_token token,
                                                                const violation& found, const char* message,
                                                                const call_site& at) {
#ifdef __CUDA_ARCH__
  if constexpr (Mode == guard_mode::skip) {
    note_skip(token, found, message, at);
  } else {
    stop_kernel(token, found, message, at);
  }
#else
  raise_violation(found, message, at);
#endif
}

template <class T>
CUGUARD_DETAIL_INLINE T& skipped_element([[maybe_unused]] T* elements) noexcept {
#ifdef __CUDA_ARCH__
  return stand_in<T>();
#else
  return *elements;  // never reached: the host has raised
#endif
}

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

// Naming the type picks one overload.
template <class Kernel>
CUGUARD_DETAIL_TRIVIAL inline const void* address_of(Kernel* kernel) noexcept {
  return reinterpret_cast<const void*>(kernel);
}

CUGUARD_DETAIL_TRIVIAL inline void before_launch(const context_info&, const void*, source_location) noexcept {}

}  // namespace detail
CUGUARD_DETAIL_END
