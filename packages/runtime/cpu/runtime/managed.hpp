// Hints about managed memory. All memory is in one place here, so they only check their arguments.
#pragma once

#include "ordering.hpp"
#include "variable_regions.hpp"

CUDA_ON_CPU_BEGIN

inline cudaError_t check_managed(const void* start, std::size_t bytes) noexcept {
  const memory_region* const region = region_of_pointer(start);
  return valid_if(region && region->type == cudaMemoryTypeManaged && bytes <= bytes_from(start, *region));
}

inline cudaError_t check_location(cudaMemLocation location) noexcept {
  if (location.type == cudaMemLocationTypeDevice) return valid_if(location.id == 0, cudaErrorInvalidDevice);
  return valid_if(location.type != cudaMemLocationTypeInvalid);
}

// The place that CUDA 12 names by a device's number.
inline cudaMemLocation location_of(int ordinal) noexcept {
  return {ordinal == cudaCpuDeviceId ? cudaMemLocationTypeHost : cudaMemLocationTypeDevice, ordinal};
}

CUDA_ON_CPU_API_BEGIN

inline cudaError_t cudaMemPrefetchAsync(const void* start, std::size_t bytes, cudaMemLocation to, unsigned flags,
                                        cudaStream_t stream = nullptr) noexcept {
  return uncaptured_call(queues, stream, [=] {
    if (const cudaError_t code = check_managed(start, bytes)) return code;
    return flags == 0 && bytes > 0 ? check_location(to) : cudaErrorInvalidValue;
  });
}

inline cudaError_t cudaMemPrefetchAsync(const void* start, std::size_t bytes, int ordinal,
                                        cudaStream_t stream = nullptr) noexcept {
  return cudaMemPrefetchAsync(start, bytes, location_of(ordinal), 0, stream);
}

inline cudaError_t cudaMemAdvise(const void* start, std::size_t bytes, cudaMemoryAdvise advice,
                                 cudaMemLocation location) noexcept {
  return runtime_call(asks, [=] {
    if (const cudaError_t code = check_managed(start, bytes)) return code;
    if (bytes == 0 || advice < cudaMemAdviseSetReadMostly || advice > cudaMemAdviseUnsetAccessedBy)
      return cudaErrorInvalidValue;
    const bool has_location = advice == cudaMemAdviseSetPreferredLocation || advice >= cudaMemAdviseSetAccessedBy;
    return has_location ? check_location(location) : cudaSuccess;
  });
}

inline cudaError_t cudaMemAdvise(const void* start, std::size_t bytes, cudaMemoryAdvise advice, int ordinal) noexcept {
  return cudaMemAdvise(start, bytes, advice, location_of(ordinal));
}

inline cudaError_t cudaStreamAttachMemAsync(cudaStream_t stream, const void* start, std::size_t bytes = 0,
                                            unsigned flags = cudaMemAttachSingle) noexcept {
  return uncaptured_call(queues, stream, [=] {
    const bool is_possible = flags == cudaMemAttachGlobal || flags == cudaMemAttachHost ||
                             (flags == cudaMemAttachSingle && !is_legacy(*active_stream));
    return is_possible ? check_managed(start, bytes) : cudaErrorInvalidValue;
  });
}

CUDA_ON_CPU_API_END
CUDA_ON_CPU_END
