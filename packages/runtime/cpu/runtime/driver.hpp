// The driver's functions that the launch record and the fence ask for.
#pragma once

#include <cstring>

#include "../os/pages.hpp"
#include "memory.hpp"

// Marks a function that cuguard calls through a pointer with other parameter types, which clang's sanitizer would
// report.
#ifdef __clang__
#define CUDA_ON_CPU_UNTYPED __attribute__((no_sanitize("function"))) inline
#else
#define CUDA_ON_CPU_UNTYPED inline
#endif

CUDA_ON_CPU_BEGIN
namespace driver {

inline int current_device(int* result) { return set_result(result, 0); }

// There is one context, which cudaDeviceReset replaces.
inline int current_context(void** result) { return set_result(result, &device); }
inline int stream_context(cudaStream_t, void** result) { return current_context(result); }
inline int push_context(void*) { return cudaSuccess; }
inline int pop_context(void** result) { return current_context(result); }

inline int context_id(void*, unsigned long long* result) {
  return quiet_call(asks, nullptr, [=] { return set_result(result, device.context_id); });
}

// Work runs as it is queued, so every stream is ordered with every other, and counts as blocking.
inline int stream_flags(cudaStream_t, unsigned* result) { return set_result(result, cudaStreamDefault); }

CUDA_ON_CPU_UNTYPED int is_capturing(cudaStream_t stream, unsigned* result) {
  return quiet_call(asks, stream, [=] { return set_result(result, 0); });
}

// The legacy and per-thread default streams share one id, since nothing runs concurrently here.
inline int stream_id(cudaStream_t stream, unsigned long long* result) {
  const std::uintptr_t number = reinterpret_cast<std::uintptr_t>(stream) / 16;
  return quiet_call(describes, nullptr, [=] { return set_result(result, number ? number : device.context_id); });
}

inline int set_words(std::uintptr_t start, unsigned value, std::size_t count, cudaStream_t) {
  return quiet_call(queues, nullptr, [=] {
    for (std::size_t i = 0; i < count; ++i)
      __atomic_store_n(reinterpret_cast<unsigned*>(start) + i, value, __ATOMIC_RELEASE);
    return cudaSuccess;
  });
}

// Gives only the start and the size of the allocation, which are all that cuguard asks for.
inline int describe_pointer(unsigned, const int*, void** values, std::uintptr_t address) {
  return quiet_call(describes, nullptr, [=] {
    const memory_region* const region = device.memory.find({reinterpret_cast<void*>(address)});
    if (!region) return cudaSuccess;
    *static_cast<std::uintptr_t*>(values[0]) = reinterpret_cast<std::uintptr_t>(region->start);
    return set_result(static_cast<std::size_t*>(values[1]), region->bytes);
  });
}

using flags = unsigned long long;

CUDA_ON_CPU_UNTYPED int granularity(std::size_t* result, const void*, int) {
  return set_result(result, os::largest_page);
}

CUDA_ON_CPU_UNTYPED int create(flags* handle, std::size_t bytes, const void*, flags) {
  return quiet_call(asks, nullptr, [=] {
    return bytes > total_bytes() - device.used_bytes ? cudaErrorMemoryAllocation : set_result(handle, 1);
  });
}

inline int release(flags) { return cudaSuccess; }

inline int reserve(char** result, std::size_t bytes, std::size_t, char*, flags) {
  return (*result = os::reserve_pages(bytes)) ? cudaSuccess : cudaErrorMemoryAllocation;
}

inline int unreserve(char* start, std::size_t bytes) { return os::release_pages(start, bytes), cudaSuccess; }

inline int map(char* start, std::size_t bytes, std::size_t, flags, flags) {
  return quiet_call(asks, nullptr, [=] {
    if (!os::open_pages(start, bytes)) return cudaErrorMemoryAllocation;
    os::poison(start, bytes);
    device.used_bytes += bytes;
    device.memory.add({{start, bytes}, cudaMemoryTypeDevice, false});
    return cudaSuccess;
  });
}

inline int unmap(char* start, std::size_t bytes) {
  return quiet_call(asks, nullptr, [=] {
    device.memory.remove(region_starting_at(start));
    device.used_bytes -= bytes;
    return cudaSuccess;
  });
}

CUDA_ON_CPU_UNTYPED int allow(char*, std::size_t, const void*, std::size_t) { return cudaSuccess; }

inline int count_devices(int* result) { return set_result(result, 1); }
inline int can_reach(int* result, int, int) { return set_result(result, 0); }

// Returns the stand-in for the driver's function of that name, or null if the backend has none.
inline void* find(const char* name) noexcept {
  void* found = nullptr;
  const auto offer = [&](const char* its_name, auto* function) {
    if (std::strcmp(name, its_name) == 0) found = reinterpret_cast<void*>(function);
  };
  offer("cuCtxGetDevice", current_device);
  offer("cuCtxGetCurrent", current_context);
  offer("cuCtxGetId", context_id);
  offer("cuCtxPushCurrent", push_context);
  offer("cuCtxPopCurrent", pop_context);
  offer("cuStreamGetCtx", stream_context);
  offer("cuStreamGetFlags", stream_flags);
  offer("cuStreamIsCapturing", is_capturing);
  offer("cuStreamGetId", stream_id);
  offer("cuMemsetD32Async", set_words);
  offer("cuPointerGetAttributes", describe_pointer);
  offer("cuMemGetAllocationGranularity", granularity);
  offer("cuMemCreate", create);
  offer("cuMemRelease", release);
  offer("cuMemAddressReserve", reserve);
  offer("cuMemAddressFree", unreserve);
  offer("cuMemMap", map);
  offer("cuMemUnmap", unmap);
  offer("cuMemSetAccess", allow);
  offer("cuDeviceGetCount", count_devices);
  offer("cuDeviceCanAccessPeer", can_reach);
  return found;
}

}  // namespace driver
CUDA_ON_CPU_END

#undef CUDA_ON_CPU_UNTYPED
