// Memory pools. Memory is allocated and freed at once, so a pool is only a handle.
#pragma once

#include "memory.hpp"
#include "streams.hpp"

CUDA_ON_CPU_BEGIN

// No other handle has this value, since new_handle gives multiples of 16.
inline cudaMemPool_t default_pool() noexcept { return reinterpret_cast<cudaMemPool_t>(8); }

inline bool is_pool(cudaMemPool_t pool) noexcept { return pool == default_pool() || device.pools.find({pool}); }

namespace api {

inline cudaError_t cudaDeviceGetDefaultMemPool(cudaMemPool_t* result, int number) noexcept {
  return runtime_call(asks, [=] { return number == 0 ? set_result(result, default_pool()) : cudaErrorInvalidDevice; });
}

inline cudaError_t cudaMemPoolCreate(cudaMemPool_t* result, const cudaMemPoolProps* properties) noexcept {
  return runtime_call(asks, [=] {
    if (!result || !properties || properties->allocType != cudaMemAllocationTypePinned ||
        properties->location.type != cudaMemLocationTypeDevice || properties->location.id != 0) {
      return cudaErrorInvalidValue;
    }
    device.pools.add({* result = new_handle<cudaMemPool_t>()});
    return cudaSuccess;
  });
}

inline cudaError_t cudaMemPoolDestroy(cudaMemPool_t pool) noexcept {
  return runtime_call(
      asks, [=] { return device.pools.remove(device.pools.find({pool})) ? cudaSuccess : cudaErrorInvalidValue; });
}

// A pool keeps no memory here, so its release threshold changes nothing.
inline cudaError_t cudaMemPoolSetAttribute(cudaMemPool_t pool, cudaMemPoolAttr attribute, void* value) noexcept {
  return runtime_call(asks, [=] {
    return is_pool(pool) && attribute == cudaMemPoolAttrReleaseThreshold && value ? cudaSuccess : cudaErrorInvalidValue;
  });
}

inline cudaError_t cudaMallocFromPoolAsync(pointer_to_set result, std::size_t bytes, cudaMemPool_t pool,
                                           cudaStream_t stream) noexcept {
  const cudaError_t code = runtime_call(asks, [=] { return is_pool(pool) ? cudaSuccess : cudaErrorInvalidValue; });
  return code == cudaSuccess ? cudaMallocAsync(result, bytes, stream) : code;
}

inline cudaError_t cudaMallocAsync(pointer_to_set result, std::size_t bytes, cudaMemPool_t pool,
                                   cudaStream_t stream) noexcept {
  return cudaMallocFromPoolAsync(result, bytes, pool, stream);
}

}  // namespace api
CUDA_ON_CPU_END
