// Finds the limit that a refused launch broke. The status cannot say: many different mistakes share one.
#pragma once

#include "launch_config.hpp"
#include "report.hpp"

CUGUARD_DETAIL_BEGIN
namespace detail {

// 0 stands for a limit that could not be queried.
struct launch_limits {
  int grid[3];
  int block[3];
  int block_threads;
  int kernel_threads;
  int kernel_shared_bytes;
  bool is_no_kernel;
};

CUGUARD_DETAIL_COLD launch_limits query_limits(const void* kernel) noexcept {
  launch_limits limits{};
  int device = 0;
  if (cudaGetDevice(&device) == cudaSuccess) {
    const cudaDeviceAttr grid_axes[] = {cudaDevAttrMaxGridDimX, cudaDevAttrMaxGridDimY, cudaDevAttrMaxGridDimZ};
    const cudaDeviceAttr block_axes[] = {cudaDevAttrMaxBlockDimX, cudaDevAttrMaxBlockDimY, cudaDevAttrMaxBlockDimZ};
    for (int axis = 0; axis < 3; ++axis) {
      (void)cudaDeviceGetAttribute(&limits.grid[axis], grid_axes[axis], device);
      (void)cudaDeviceGetAttribute(&limits.block[axis], block_axes[axis], device);
    }
    (void)cudaDeviceGetAttribute(&limits.block_threads, cudaDevAttrMaxThreadsPerBlock, device);
  }
  cudaFuncAttributes attributes{};
  const cudaError_t found = cudaFuncGetAttributes(&attributes, kernel);
  limits.is_no_kernel = found == cudaErrorInvalidResourceHandle || found == cudaErrorInvalidDeviceFunction;
  if (found == cudaSuccess) {
    limits.kernel_threads = attributes.maxThreadsPerBlock;
    limits.kernel_shared_bytes = attributes.maxDynamicSharedSizeBytes;
  }
  (void)cudaGetLastError();  // nothing was pending before the launch, so this can only be from the queries
  return limits;
}

// Adds a line and returns true if `value` is outside `least` to `most`.
CUGUARD_DETAIL_COLD bool describe_range(report& out, const char* quantity, integer value, unsigned least, int most,
                                        const char* whose) noexcept {
  const bool too_small = value.negative() || value.bits < least;
  if (!too_small && (most == 0 || value.bits <= static_cast<unsigned long long>(most))) return false;
  out.line("%s is %s%llu, ", quantity, value.sign(), value.magnitude());
  if (too_small) {
    out.rest().add("and must be at least %u", least);
  } else {
    out.rest().add("and this %s's limit is %d", whose, most);
  }
  out.fact("quantity", "%s", quantity);
  out.fact("value", "%s%llu", value.sign(), value.magnitude());
  out.fact("limit", "%d", too_small ? static_cast<int>(least) : most);
  return true;
}

// Describes the first broken limit. False if the numbers prove none.
CUGUARD_DETAIL_COLD bool describe_broken_limit(report& out, const launch_request& request,
                                               const launch_limits& limits) noexcept {
  const char* const block_names[] = {"block.x", "block.y", "block.z"};
  const char* const grid_names[] = {"grid.x", "grid.y", "grid.z"};
  if (describe_range(out, "the count given to over()", request.count, 0, 0, "")) return true;
  unsigned long long threads = 1;
  for (int axis = 0; axis < 3; ++axis) {
    const bool one_only = request.has_count && axis > 0;
    if (describe_range(out, block_names[axis], request.block.axis[axis], 1, one_only ? 1 : limits.block[axis],
                       one_only ? "over() launch" : "device")) {
      return true;
    }
    if (describe_range(out, grid_names[axis], request.grid.axis[axis], 1, limits.grid[axis], "device")) return true;
    threads *= request.block.axis[axis].bits;
  }
  return describe_range(out, "threads per block", threads, 1, limits.block_threads, "device") ||
         describe_range(out, "threads per block", threads, 1, limits.kernel_threads, "kernel") ||
         describe_range(out, "shared_bytes", request.shared_bytes, 0, limits.kernel_shared_bytes, "kernel");
}

}  // namespace detail
CUGUARD_DETAIL_END
