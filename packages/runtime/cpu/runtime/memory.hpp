// Allocates and registers memory. Device memory comes from the heap, at exactly the size asked for, so that a memory
// checker sees an overrun of even one byte.
#pragma once

#include <cstddef>
#include <cstdlib>
#include <cstring>

#include "device.hpp"

CUDA_ON_CPU_BEGIN

// The size of the device's memory, which is half of the host's. Every allocation is filled at once, so the host must
// really have room for it.
inline std::size_t total_bytes() noexcept {
  static const std::size_t bytes = os::physical_memory() / 2;
  return bytes;
}

// A parameter that takes the address of any pointer.
struct pointer_to_set {
  template <class T>
  pointer_to_set(T** pointer) noexcept : target(pointer) {}
  pointer_to_set(std::nullptr_t) noexcept {}

  cudaError_t set(void* value) const noexcept {
    if (target) std::memcpy(target, &value, sizeof value);
    return target ? cudaSuccess : cudaErrorInvalidValue;
  }

  void* target = nullptr;
};

inline cudaMemoryType type_of(const void* address) noexcept {
  const memory_region* const region = device.memory.find({address});
  return region ? region->type : cudaMemoryTypeUnregistered;
}

// Returns the region that starts exactly at `start`, or null.
inline memory_region* region_starting_at(const void* start) noexcept {
  memory_region* const region = device.memory.find({start});
  return region && region->start == start ? region : nullptr;
}

inline void remove_region(memory_region* region) noexcept {
  if (region->is_owned) {
    device.used_bytes -= region->bytes;
    std::free(const_cast<void*>(region->start));
  }
  device.memory.remove(region);
}

inline cudaError_t allocate(pointer_to_set result, std::size_t bytes, cudaMemoryType type,
                            cudaStream_t stream = nullptr) noexcept {
  return stream_call(asks, stream, [=] {
    if (!result.target || bytes == 0) return result.set(nullptr);
    void* start = nullptr;
    if (bytes > total_bytes() - device.used_bytes || ::posix_memalign(&start, 256, bytes) != 0)
      return cudaErrorMemoryAllocation;
    os::poison(start, bytes);
    device.used_bytes += bytes;
    // Drop any stale regions here. A program may have freed memory of its own without unregistering it.
    while (device.memory.remove(device.memory.find({start, bytes}))) {
    }
    device.memory.add({{start, bytes}, type, true});
    return result.set(start);
  });
}

inline cudaError_t release(void* start, bool is_host) noexcept {
  if (!start) return cudaSuccess;
  memory_region* const region = region_starting_at(start);
  if (!region || !region->is_owned || (region->type == cudaMemoryTypeHost) != is_host) return cudaErrorInvalidValue;
  remove_region(region);
  return cudaSuccess;
}

namespace api {

inline cudaError_t cudaMalloc(pointer_to_set result, std::size_t bytes) noexcept {
  return allocate(result, bytes, cudaMemoryTypeDevice);
}

inline cudaError_t cudaMallocAsync(pointer_to_set result, std::size_t bytes, cudaStream_t stream) noexcept {
  return allocate(result, bytes, cudaMemoryTypeDevice, stream);
}

inline cudaError_t cudaMallocManaged(pointer_to_set result, std::size_t bytes,
                                     unsigned = cudaMemAttachGlobal) noexcept {
  return allocate(result, bytes, cudaMemoryTypeManaged);
}

inline cudaError_t cudaHostAlloc(pointer_to_set result, std::size_t bytes, unsigned) noexcept {
  return allocate(result, bytes, cudaMemoryTypeHost);
}

inline cudaError_t cudaMallocHost(pointer_to_set result, std::size_t bytes, unsigned = 0) noexcept {
  return allocate(result, bytes, cudaMemoryTypeHost);
}

inline cudaError_t cudaMallocPitch(pointer_to_set result, std::size_t* pitch, std::size_t row_bytes,
                                   std::size_t rows) noexcept {
  std::size_t bytes = 0;
  const std::size_t padded = (row_bytes + 511) / 512 * 512;
  if (padded < row_bytes || __builtin_mul_overflow(padded, rows, &bytes)) bytes = ~std::size_t{0};
  if (pitch) *pitch = padded;
  return cudaMalloc(pitch ? result : nullptr, bytes);
}

inline cudaError_t cudaFree(void* start) noexcept {
  return runtime_call(start ? waits : asks, [=] { return release(start, false); });
}

inline cudaError_t cudaFreeAsync(void* start, cudaStream_t stream) noexcept {
  return stream_call(queues, stream, [=] { return release(start, false); });
}

inline cudaError_t cudaFreeHost(void* start) noexcept {
  return runtime_call(start ? waits : asks, [=] { return release(start, true); });
}

inline cudaError_t cudaHostRegister(void* start, std::size_t bytes, unsigned) noexcept {
  return runtime_call(asks, [=] {
    if (!start || bytes == 0) return cudaErrorInvalidValue;
    if (device.memory.find({start, bytes})) return cudaErrorHostMemoryAlreadyRegistered;
    device.memory.add({{start, bytes}, cudaMemoryTypeHost, false});
    return cudaSuccess;
  });
}

inline cudaError_t cudaHostUnregister(void* start) noexcept {
  return runtime_call(waits, [=] {
    memory_region* const region = region_starting_at(start);
    if (!region) return cudaErrorHostMemoryNotRegistered;
    if (region->is_owned || region->type != cudaMemoryTypeHost) return cudaErrorInvalidValue;
    remove_region(region);
    return cudaSuccess;
  });
}

inline cudaError_t cudaHostGetDevicePointer(pointer_to_set result, void* host, unsigned) noexcept {
  return runtime_call(asks,
                      [=] { return type_of(host) == cudaMemoryTypeHost ? result.set(host) : cudaErrorInvalidValue; });
}

inline cudaError_t cudaPointerGetAttributes(cudaPointerAttributes* result, const void* address) noexcept {
  return runtime_call(asks, [=] {
    const cudaMemoryType type = type_of(address);
    void* const same = const_cast<void*>(address);
    const bool is_known = type != cudaMemoryTypeUnregistered;
    return set_result(result, cudaPointerAttributes{type, is_known ? 0 : -2, is_known ? same : nullptr,
                                                    type == cudaMemoryTypeDevice ? nullptr : same});
  });
}

inline cudaError_t cudaMemGetInfo(std::size_t* free_bytes, std::size_t* all_bytes) noexcept {
  return runtime_call(asks, [=] {
    (void)set_result(free_bytes, total_bytes() - device.used_bytes);
    (void)set_result(all_bytes, total_bytes());
    return cudaSuccess;
  });
}

}  // namespace api
CUDA_ON_CPU_END
