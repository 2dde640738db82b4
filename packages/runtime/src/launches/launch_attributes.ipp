// Launches that need more than cudaLaunchKernel: attributes, clusters, a cooperative grid, or more shared memory.
#pragma once

#include <cuguard/launches/launch_config.hpp>

#include "../failure/statuses.ipp"

CUGUARD_DETAIL_SOURCE_BEGIN

// Truncates each axis to 32 bits. validate_launch checks that nothing is lost.
[[gnu::always_inline]] inline dim3 to_dim3(const extents& shape) noexcept {
  return {static_cast<unsigned>(shape.axis[0].bits), static_cast<unsigned>(shape.axis[1].bits),
          static_cast<unsigned>(shape.axis[2].bits)};
}

CUGUARD_DETAIL_SOURCE_END

CUGUARD_DETAIL_COLD_BEGIN

// A launch_request as the runtime takes it, with storage for its attributes.
struct native_config : cudaLaunchConfig_t {
  explicit native_config(const launch_request& request) noexcept
      : cudaLaunchConfig_t{to_dim3(request.grid),
                           to_dim3(request.block),
                           static_cast<std::size_t>(request.shared_bytes.bits),
                           request.stream,
                           all,
                           0} {
    for (; numAttrs < request.attribute_count; ++numAttrs) all[numAttrs] = request.attributes[numAttrs];
    if (request.is_cooperative) {
      all[numAttrs].id = cudaLaunchAttributeCooperative;
      all[numAttrs++].val.cooperative = 1;
    }
    if (request.has_cluster) {
      const dim3 shape = to_dim3(request.cluster);
      all[numAttrs].id = cudaLaunchAttributeClusterDimension;
      all[numAttrs++].val.clusterDim = {shape.x, shape.y, shape.z};
    }
  }
  native_config(const native_config&) = delete;

  cudaLaunchAttribute all[attribute_capacity + 2] = {};
};

// Raises a kernel's limit on dynamic shared memory, if the request exceeds it. The limit goes straight to the device's
// maximum, so that threads which need different sizes cannot undo each other's setting. If this fails, so does the
// launch, whose report then says why.
inline void opt_in_to_shared_memory(const void* kernel, const launch_request& request) noexcept {
  cudaFuncAttributes found;
  int device = 0, most = 0;
  cudaError_t code = cudaFuncGetAttributes(&found, kernel);
  if (code == cudaSuccess && request.shared_bytes.bits <= static_cast<unsigned>(found.maxDynamicSharedSizeBytes))
    return;
  if (code == cudaSuccess) code = cudaGetDevice(&device);
  if (code == cudaSuccess) code = cudaDeviceGetAttribute(&most, cudaDevAttrMaxSharedMemoryPerBlockOptin, device);
  if (code == cudaSuccess) {
    code = cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize,
                                most - static_cast<int>(found.sharedSizeBytes));
  }
  clear_pending_error(code);
}

inline cudaError_t launch_with_options(const void* kernel, const launch_request& request, void** arguments) noexcept {
  if (request.opts_in) opt_in_to_shared_memory(kernel, request);
  const native_config config(request);
  return cudaLaunchKernelExC(&config, kernel, arguments);
}

CUGUARD_DETAIL_COLD_END
