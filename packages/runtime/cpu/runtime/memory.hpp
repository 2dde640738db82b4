// Allocates, frees, registers and describes memory, outside any stream's order.
#pragma once

#include <cstddef>
#include <cstring>

#include "ordering.hpp"
#include "variable_regions.hpp"

CUDA_ON_CPU_BEGIN

// A parameter that takes the address of any pointer.
struct pointer_to_set {
  template <class T>
  pointer_to_set(T** pointer) noexcept : target(pointer) {}
  pointer_to_set(std::nullptr_t) noexcept {}

  cudaError_t set(const void* value) const noexcept {
    if (checks && type_of(target) == cudaMemoryTypeDevice)
      refuse_pointer(target, "a call is to store a pointer in device memory, which the host cannot write");
    if (target) std::memcpy(target, &value, sizeof value);
    return valid_if(target);
  }

  void* target = nullptr;
};

inline cudaError_t allocate(pointer_to_set result, std::size_t bytes, cudaMemoryType type) noexcept {
  return runtime_call(asks, [=] {
    if (!result.target || bytes == 0) return result.set(nullptr);
    if (const cudaError_t refusal = refuse_if_unsafe()) return refusal;
    memory_region* const region = new_region(bytes, type, origin::allocated);
    if (!region) return cudaErrorMemoryAllocation;
    begin_life(*region);
    return result.set(region->start);
  });
}

// Returns the allocation that starts at `start`, which is of pinned memory or else of any other kind, or null.
inline memory_region* allocation_at(const void* start, bool is_pinned) noexcept {
  memory_region* const region = region_starting_at(start);
  const bool is_allocation = region && (region->from == origin::allocated || region->from == origin::stream_ordered);
  return is_allocation && (region->type == cudaMemoryTypeHost) == is_pinned ? region : nullptr;
}

inline cudaError_t refuse_free(const void* start) noexcept {
  return valid_if(
      refuse_pointer(start, "a free is given an address that does not start a live allocation of its kind"));
}

// A free waits for the device, except that of stream-ordered memory, whose users the program must have waited for.
inline cudaError_t release(void* start, bool is_pinned) noexcept {
  return runtime_call(start ? waits : asks, [=] {
    if (!start) return cudaSuccess;
    memory_region* const region = allocation_at(start, is_pinned);
    if (!region || !region->is_live) return refuse_free(start);
    if (const cudaError_t refusal = refuse_if_unsafe()) return refusal;
    if (region->from == origin::allocated) (void)wait_for_device();
    if (region->from == origin::stream_ordered && checks) checks->host_writes(start, region->bytes);
    end_life(*region);
    return cudaSuccess;
  });
}

CUDA_ON_CPU_API_BEGIN

inline cudaError_t cudaMalloc(pointer_to_set result, std::size_t bytes) noexcept {
  return allocate(result, bytes, cudaMemoryTypeDevice);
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

inline cudaError_t cudaMalloc3D(cudaPitchedPtr* result, cudaExtent size) noexcept {
  if (!result) return check_only(false);
  std::size_t rows = 0;
  if (__builtin_mul_overflow(size.height, size.depth, &rows)) rows = ~std::size_t{0};
  *result = {nullptr, 0, size.width, size.height};
  return cudaMallocPitch(&result->ptr, &result->pitch, size.width, rows);
}

inline cudaError_t cudaFree(void* start) noexcept { return release(start, false); }
inline cudaError_t cudaFreeHost(void* start) noexcept { return release(start, true); }

inline cudaError_t cudaHostRegister(void* start, std::size_t bytes, unsigned) noexcept {
  return runtime_call(asks, [=] {
    if (!start || bytes == 0) return cudaErrorInvalidValue;
    if (const cudaError_t refusal = refuse_if_unsafe()) return refusal;
    if (device.memory.find({start, bytes})) return cudaErrorHostMemoryAlreadyRegistered;
    begin_life(device.memory.add({{start, bytes}, cudaMemoryTypeHost, origin::registered}));
    return cudaSuccess;
  });
}

inline cudaError_t cudaHostUnregister(void* start) noexcept {
  return runtime_call(waits, [=] {
    memory_region* const region = region_starting_at(start);
    if (!region) return cudaErrorHostMemoryNotRegistered;
    if (region->from != origin::registered) return cudaErrorInvalidValue;
    if (const cudaError_t refusal = refuse_if_unsafe()) return refusal;
    (void)wait_for_device();
    end_life(*region);
    return cudaSuccess;
  });
}

inline cudaError_t cudaHostGetDevicePointer(pointer_to_set result, void* host, unsigned) noexcept {
  return runtime_call(asks,
                      [=] { return type_of(host) == cudaMemoryTypeHost ? result.set(host) : cudaErrorInvalidValue; });
}

inline cudaError_t cudaPointerGetAttributes(cudaPointerAttributes* result, const void* address) noexcept {
  return runtime_call(asks, [=] {
    const cudaMemoryType type = region_of_pointer(address) ? type_of(address) : cudaMemoryTypeUnregistered;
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

CUDA_ON_CPU_API_END
CUDA_ON_CPU_END
