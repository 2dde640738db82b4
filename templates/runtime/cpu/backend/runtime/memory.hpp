// Device memory is the heap's, at exactly the size asked for, so that a memory checker sees the first byte too many.
#pragma once

#include <cstddef>
#include <cstdlib>
#include <cstring>

#include "device.hpp"

CUDA_ON_CPU_BEGIN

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

// The region that `address` is in, or null. `rest` becomes the number of bytes from there to its end.
inline const memory_region* find_region(const device_state& device, const void* address, std::size_t& rest) noexcept {
  auto found = device.memory.upper_bound(static_cast<const char*>(address));
  if (found == device.memory.begin()) return nullptr;
  const std::size_t offset =
      reinterpret_cast<std::uintptr_t>(address) - reinterpret_cast<std::uintptr_t>((--found)->first);
  rest = found->second.bytes - offset;
  return offset < found->second.bytes ? &found->second : nullptr;
}

inline cudaMemoryType type_of(const device_state& device, const void* address) noexcept {
  std::size_t rest = 0;
  const memory_region* const region = find_region(device, address, rest);
  return region ? region->type : cudaMemoryTypeUnregistered;
}

inline cudaError_t allocate(pointer_to_set result, std::size_t bytes, cudaMemoryType type,
                            cudaStream_t stream = nullptr) noexcept {
  return stream_call(asks, stream, [=](device_state& device) {
    if (!result.target || bytes == 0) return result.set(nullptr);
    void* start = nullptr;
    if (bytes > device.total_bytes - device.used_bytes || ::posix_memalign(&start, 256, bytes) != 0)
      return cudaErrorMemoryAllocation;
    os::poison(start, bytes);
    device.used_bytes += bytes;
    device.memory[static_cast<char*>(start)] = {bytes, type, true};
    return result.set(start);
  });
}

inline cudaError_t release(device_state& device, void* start, bool is_host) noexcept {
  if (!start) return cudaSuccess;
  const auto found = device.memory.find(static_cast<char*>(start));
  if (found == device.memory.end() || !found->second.is_owned || (found->second.type == cudaMemoryTypeHost) != is_host)
    return cudaErrorInvalidValue;
  device.used_bytes -= found->second.bytes;
  device.memory.erase(found);
  std::free(start);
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
  return runtime_call(start ? waits : asks, [=](device_state& device) { return release(device, start, false); });
}

inline cudaError_t cudaFreeAsync(void* start, cudaStream_t stream) noexcept {
  return stream_call(queues, stream, [=](device_state& device) { return release(device, start, false); });
}

inline cudaError_t cudaFreeHost(void* start) noexcept {
  return runtime_call(start ? waits : asks, [=](device_state& device) { return release(device, start, true); });
}

inline cudaError_t cudaHostRegister(void* start, std::size_t bytes, unsigned) noexcept {
  return runtime_call(asks, [=](device_state& device) {
    if (!start || bytes == 0) return cudaErrorInvalidValue;
    const char* const first = static_cast<char*>(start);
    const auto next = device.memory.lower_bound(first);
    if (type_of(device, start) != cudaMemoryTypeUnregistered ||
        (next != device.memory.end() && next->first < first + bytes))
      return cudaErrorHostMemoryAlreadyRegistered;
    device.memory[first] = {bytes, cudaMemoryTypeHost, false};
    return cudaSuccess;
  });
}

inline cudaError_t cudaHostUnregister(void* start) noexcept {
  return runtime_call(waits, [=](device_state& device) {
    const auto found = device.memory.find(static_cast<char*>(start));
    if (found == device.memory.end()) return cudaErrorHostMemoryNotRegistered;
    if (found->second.is_owned || found->second.type != cudaMemoryTypeHost) return cudaErrorInvalidValue;
    device.memory.erase(found);
    return cudaSuccess;
  });
}

inline cudaError_t cudaHostGetDevicePointer(pointer_to_set result, void* host, unsigned) noexcept {
  return runtime_call(asks, [=](device_state& device) {
    return type_of(device, host) == cudaMemoryTypeHost ? result.set(host) : cudaErrorInvalidValue;
  });
}

inline cudaError_t cudaPointerGetAttributes(cudaPointerAttributes* result, const void* address) noexcept {
  return runtime_call(asks, [=](device_state& device) {
    const cudaMemoryType type = type_of(device, address);
    void* const same = const_cast<void*>(address);
    const bool is_known = type != cudaMemoryTypeUnregistered;
    return give(result, cudaPointerAttributes{type, is_known ? 0 : -2, is_known ? same : nullptr,
                                              type == cudaMemoryTypeDevice ? nullptr : same});
  });
}

inline cudaError_t cudaMemGetInfo(std::size_t* free_bytes, std::size_t* total_bytes) noexcept {
  return runtime_call(asks, [=](device_state& device) {
    (void)give(free_bytes, device.total_bytes - device.used_bytes);
    (void)give(total_bytes, device.total_bytes);
    return cudaSuccess;
  });
}

}  // namespace api
CUDA_ON_CPU_END
