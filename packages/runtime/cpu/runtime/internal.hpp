// The parts of the runtime that cuguard's own code needs, and that a program cannot call. Nothing is ever captured, and
// launch attributes are ignored.
#pragma once

#include "driver.hpp"
#include "launches.hpp"
#include "pools.hpp"
#include "streams.hpp"

using cudaFunction_t = struct CUfunc_st*;
using cudaGraphNode_t = struct CUgraphNode_st*;

enum cudaStreamCaptureStatus : unsigned { cudaStreamCaptureStatusNone, cudaStreamCaptureStatusActive };
enum cudaStreamCaptureMode { cudaStreamCaptureModeRelaxed = 2 };
enum cudaLaunchAttributeID { cudaLaunchAttributeCooperative = 2, cudaLaunchAttributeClusterDimension = 4 };
constexpr unsigned cudaEnableLegacyStream = 1, cudaStreamSetCaptureDependencies = 1;

struct cudaLaunchAttribute {
  cudaLaunchAttributeID id;
  union {
    int cooperative;
    uint3 clusterDim;
  } val;
};

struct cudaLaunchConfig_t {
  dim3 gridDim, blockDim;
  std::size_t dynamicSmemBytes;
  cudaStream_t stream;
  cudaLaunchAttribute* attrs;
  unsigned numAttrs;
};

CUDA_ON_CPU_BEGIN
namespace internal {

inline constexpr auto cudaLaunchKernel = launch;

inline cudaError_t cudaLaunchKernelExC(const cudaLaunchConfig_t* config, const void* kernel,
                                       void** arguments) noexcept {
  return launch(kernel, config->gridDim, config->blockDim, arguments, config->dynamicSmemBytes, config->stream);
}

inline cudaError_t cudaFuncGetName(const char** symbol, const void* function) noexcept {
  return kernel_call(describes, function, nullptr, [=](const kernel_info& kernel) {
    return kernel.symbol ? set_result(symbol, kernel.symbol) : cudaErrorInvalidDeviceFunction;
  });
}

inline cudaError_t cudaGetDriverEntryPointByVersion(const char* name, void** function, unsigned, unsigned,
                                                    void*) noexcept {
  return set_result(function, driver::find(name));
}

inline cudaError_t cudaThreadExchangeStreamCaptureMode(cudaStreamCaptureMode*) noexcept { return cudaSuccess; }

}  // namespace internal
CUDA_ON_CPU_END
