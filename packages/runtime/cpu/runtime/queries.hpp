// The runtime's calls that read errors, describe the device, and reset it.
#pragma once

#include "memory.hpp"

CUDA_ON_CPU_BEGIN

// Returns the value of a device attribute, or -1 if the backend lacks it.
constexpr long long attribute(cudaDeviceAttr which) noexcept {
  switch (which) {
    case cudaDevAttrMaxThreadsPerBlock:
      return most_threads;
    case cudaDevAttrMaxBlockDimX:
      return largest_block.x;
    case cudaDevAttrMaxBlockDimY:
      return largest_block.y;
    case cudaDevAttrMaxBlockDimZ:
      return largest_block.z;
    case cudaDevAttrMaxGridDimX:
      return largest_grid.x;
    case cudaDevAttrMaxGridDimY:
      return largest_grid.y;
    case cudaDevAttrMaxGridDimZ:
      return largest_grid.z;
    case cudaDevAttrMaxSharedMemoryPerBlock:
      return usual_shared_bytes;
    case cudaDevAttrMaxSharedMemoryPerBlockOptin:
      return most_shared_bytes;
    case cudaDevAttrTotalConstantMemory:
    case cudaDevAttrMaxRegistersPerBlock:
      return 65536;
    case cudaDevAttrWarpSize:
      return warp_size;
    case cudaDevAttrMultiProcessorCount:
      return multiprocessors;
    case cudaDevAttrMaxThreadsPerMultiProcessor:
      return 2 * most_threads;
    case cudaDevAttrComputeCapabilityMajor:
      return 9;
    case cudaDevAttrManagedMemory:
    case cudaDevAttrCanUseHostPointerForRegisteredMem:
      return 1;
    case cudaDevAttrComputeCapabilityMinor:
    case cudaDevAttrKernelExecTimeout:
    case cudaDevAttrPageableMemoryAccess:
    case cudaDevAttrCooperativeLaunch:
    case cudaDevAttrClusterLaunch:
      return 0;
  }
  return -1;
}

// Answers a query about device `ordinal`, which must be 0. It works in a lost context too.
template <class T>
cudaError_t describe(T* result, T value, int ordinal = 0) noexcept {
  return runtime_call(describes, [&] { return ordinal == 0 ? set_result(result, value) : cudaErrorInvalidDevice; });
}

namespace api {

inline cudaError_t cudaPeekAtLastError() noexcept { return last_error; }

inline cudaError_t cudaGetLastError() noexcept {
  const cudaError_t code = last_error;
  last_error = cudaSuccess;
  return code;
}

inline const char* cudaGetErrorName(cudaError_t code) noexcept {
  for (const status_name& each : status_names) {
    if (each.code == code) return each.name;
  }
  return "an unknown status";
}

inline const char* cudaGetErrorString(cudaError_t code) noexcept { return cudaGetErrorName(code); }

inline cudaError_t cudaGetDeviceCount(int* count) noexcept { return describe(count, 1); }
inline cudaError_t cudaGetDevice(int* ordinal) noexcept { return describe(ordinal, 0); }
inline cudaError_t cudaSetDevice(int ordinal) noexcept { return describe(&ordinal, 0, ordinal); }
inline cudaError_t cudaDriverGetVersion(int* version) noexcept { return describe(version, CUDART_VERSION); }
inline cudaError_t cudaRuntimeGetVersion(int* version) noexcept { return describe(version, CUDART_VERSION); }

inline cudaError_t cudaDeviceGetAttribute(int* value, cudaDeviceAttr which, int ordinal) noexcept {
  return describe(attribute(which) < 0 ? nullptr : value, static_cast<int>(attribute(which)), ordinal);
}

inline cudaError_t cudaGetDeviceProperties(cudaDeviceProp* result, int ordinal) noexcept {
  const auto of = [](cudaDeviceAttr which) { return static_cast<int>(attribute(which)); };
  const cudaDeviceProp properties{"CPU backend",
                                  total_bytes(),
                                  attribute(cudaDevAttrTotalConstantMemory),
                                  usual_shared_bytes,
                                  most_shared_bytes,
                                  of(cudaDevAttrComputeCapabilityMajor),
                                  of(cudaDevAttrComputeCapabilityMinor),
                                  warp_size,
                                  of(cudaDevAttrMaxRegistersPerBlock),
                                  multiprocessors,
                                  of(cudaDevAttrMaxThreadsPerMultiProcessor),
                                  most_threads,
                                  {largest_block.x, largest_block.y, largest_block.z},
                                  {largest_grid.x, largest_grid.y, largest_grid.z}};
  return describe(result, properties, ordinal);
}

// Frees all memory, streams and events, and starts a new context. It does not recover from a fault.
inline cudaError_t cudaDeviceReset() noexcept {
  return runtime_call(waits, [] {
    while (memory_region* const region = device.memory.any()) remove_region(region);
    while (device.streams.remove(device.streams.any()) || device.events.remove(device.events.any())) {
    }
    device.context_id = ++device.handles;
    return cudaSuccess;
  });
}

}  // namespace api
CUDA_ON_CPU_END
