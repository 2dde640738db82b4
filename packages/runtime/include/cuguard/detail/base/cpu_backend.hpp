// The macros that backend.hpp lists, for the CPU.
#pragma once

#include "../../../../cpu/cuda_runtime.h"

#define CUGUARD_DETAIL_BACKEND_NAMESPACE CUDA_ON_CPU_PASTE(CUGUARD_DETAIL_VERSION_NAMESPACE, _cpu)
#define CUGUARD_DETAIL_BACKEND_SUFFIX "-cpu"
#define CUGUARD_DETAIL_HAS_GPU 0
#define CUGUARD_DETAIL_HAS_KERNELS 1
#define CUGUARD_DETAIL_AFTER_ATOMIC(has_changed) cuda_on_cpu::after_atomic(has_changed)
#define CUGUARD_DETAIL_UNROLL
#define CUGUARD_DETAIL_NO_UNROLL
#define CUGUARD_DETAIL_CHEVRONS(...) \
  [] { static_assert(false, "chevrons are GPU-only: with -DCUGUARD_CPU, use cuguard::launch"); }

// On the CPU backend, a user's call of one of these functions does not compile. cuguard's own code needs them, so
// inside `detail` their names refer to internal versions.
namespace cuguard {
inline namespace CUGUARD_DETAIL_BACKEND_NAMESPACE {
namespace detail {
using cuda_on_cpu::internal::cudaFuncGetName;
using cuda_on_cpu::internal::cudaGetDriverEntryPointByVersion;
using cuda_on_cpu::internal::cudaLaunchKernel;
using cuda_on_cpu::internal::cudaLaunchKernelExC;
using cuda_on_cpu::internal::cudaThreadExchangeStreamCaptureMode;

// Stubs for functions that cuguard's code mentions, but never needs on the CPU.
inline constexpr auto unsupported = [](const auto&...) { return cudaErrorNotSupported; };
inline constexpr auto cudaDeviceCanAccessPeer = unsupported, cudaGetFuncBySymbol = unsupported,
                      cudaMemcpyToSymbolAsync = unsupported,
                      cudaOccupancyMaxActiveBlocksPerMultiprocessor = unsupported,
                      cudaOccupancyMaxPotentialClusterSize = unsupported, cudaStreamGetCaptureInfo = unsupported,
                      cudaStreamIsCapturing = unsupported, cudaStreamUpdateCaptureDependencies = unsupported;
}  // namespace detail
}  // namespace CUGUARD_DETAIL_BACKEND_NAMESPACE
}  // namespace cuguard
