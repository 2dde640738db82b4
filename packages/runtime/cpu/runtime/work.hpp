// A piece of work, which a stream runs at once or a graph keeps, and the code that runs it.
#pragma once

#include <cstring>

#include "../threads/scheduler.hpp"
#include "calls.hpp"
#include "host_functions.hpp"
#include "variable_regions.hpp"

CUDA_ON_CPU_BEGIN

struct kernel_work {
  cudaKernelNodeParams parameters;
  kernel_info* info;
  launcher reports_to;
};

// It is plain data, and only points to its arguments. A kept_work owns them.
struct work {
  work() noexcept : work(cudaGraphNodeTypeEmpty, nullptr) {}
  work(cudaGraphNodeType its_type, const char* its_call) noexcept : type(its_type), call(its_call), copy() {}

  cudaGraphNodeType type;
  const char* call;  // its name in the checks' reports; null for a kernel, and for a fill that they are not to see
  union {
    kernel_work kernel;
    cudaMemcpy3DParms copy;
    cudaMemsetParams fill;
    cudaHostNodeParams host;
    const void* memory;  // the start of the region to allocate or free
    cudaEvent_t event;
    cudaGraph_t child;
  };
};

inline bool is_allocation_or_free(const work& task) noexcept {
  return task.type == cudaGraphNodeTypeMemAlloc || task.type == cudaGraphNodeTypeMemFree;
}

// The first byte of one side of a copy.
inline char* first_byte(const cudaPitchedPtr& side, const cudaPos& at) noexcept {
  return static_cast<char*>(side.ptr) + (at.z * side.ysize + at.y) * side.pitch + at.x;
}

// Copies row by row, or all rows at once if there are no gaps. If `is_staged`, it is the host that reads the source.
CUDA_ON_CPU_COLD void run_copy(const cudaMemcpy3DParms& copy, bool is_staged) noexcept {
  const bool has_gaps = copy.extent.width != copy.srcPtr.pitch || copy.extent.width != copy.dstPtr.pitch;
  const std::size_t rows = has_gaps ? copy.extent.height : 1;
  const std::size_t bytes = copy.extent.width * (has_gaps ? 1 : copy.extent.height);
  for (std::size_t slice = 0; slice < copy.extent.depth && bytes > 0; ++slice) {
    for (std::size_t row = 0; row < rows; ++row) {
      char* const to = first_byte(copy.dstPtr, {copy.dstPos.x, copy.dstPos.y + row, copy.dstPos.z + slice});
      char* const from = first_byte(copy.srcPtr, {copy.srcPos.x, copy.srcPos.y + row, copy.srcPos.z + slice});
      if (checks) is_staged ? checks->host_reads(from, bytes) : checks->work_reads(from, bytes);
      if (checks) checks->work_writes(to, bytes);
      std::memmove(to, from, bytes);
      if (type_of(to) == cudaMemoryTypeUnregistered) note_given_addresses({to, bytes});
    }
  }
}

CUDA_ON_CPU_COLD void run_fill(const cudaMemsetParams& fill, bool is_observed) noexcept {
  for (std::size_t row = 0; row < fill.height && fill.width > 0; ++row) {
    char* const start = static_cast<char*>(fill.dst) + row * fill.pitch;
    if (checks && is_observed) checks->work_writes(start, fill.width * fill.elementSize);
    if (fill.elementSize == 1) {
      std::memset(start, static_cast<unsigned char>(fill.value), fill.width);
    } else if (fill.elementSize == 2) {
      for (std::size_t i = 0; i < fill.width; ++i) std::memcpy(start + 2 * i, &fill.value, 2);
    } else {
      // Other threads read cuguard's marks while they are written.
      for (std::size_t i = 0; i < fill.width; ++i)
        __atomic_store_n(reinterpret_cast<unsigned*>(start) + i, fill.value, __ATOMIC_RELEASE);
    }
  }
}

inline cudaError_t run_kernel(const kernel_work& kernel) noexcept {
  const cudaKernelNodeParams& launch = kernel.parameters;
  own_launcher = kernel.reports_to;
  const bool has_run =
      run_grid(*kernel.info, launch.gridDim, launch.blockDim, launch.kernelParams, launch.sharedMemBytes);
  own_launcher = {};
  return valid_if(has_run, cudaErrorMemoryAllocation);
}

// To the checks, a stream-ordered allocation or free writes the whole buffer, so that any use must be ordered with it.
CUDA_ON_CPU_COLD void run_allocation_or_free(const work& task) noexcept {
  memory_region* const region = region_starting_at(task.memory);
  if (task.type == cudaGraphNodeTypeMemAlloc) begin_life(*region);
  if (checks && region->is_live) checks->work_writes(region->start, region->bytes);
  if (task.type == cudaGraphNodeTypeMemFree) end_life(*region);
}

CUDA_ON_CPU_COLD void run_event(const work& task, timeline line) noexcept {
  event_state* const event = device.events.find({task.event});
  if (!event) return;  // a graph has outlived it
  if (task.type == cudaGraphNodeTypeWaitEvent) return checks ? checks->order(line, event->start) : void();
  event->recorded_at = os::nanoseconds_now();
  event->capture = nullptr;
  if (checks) checks->forget(event->start);
  if (checks) checks->order(event->start, line);
}

// Runs work that has been validated, at the end of `line`. `stream` is the one that reports show.
CUDA_ON_CPU_COLD cudaError_t run_work(const work& task, timeline line, cudaStream_t stream) noexcept {
  if (checks && (task.call || task.type == cudaGraphNodeTypeKernel)) checks->begin_work(line, stream, task.call);
  if (task.type == cudaGraphNodeTypeKernel) return run_kernel(task.kernel);
  if (task.type == cudaGraphNodeTypeMemcpy) run_copy(task.copy, false);
  if (task.type == cudaGraphNodeTypeMemset) run_fill(task.fill, task.call);
  if (task.type == cudaGraphNodeTypeHost) run_host_function(task.host.fn, task.host.userData);
  if (task.type == cudaGraphNodeTypeWaitEvent || task.type == cudaGraphNodeTypeEventRecord) run_event(task, line);
  if (is_allocation_or_free(task)) run_allocation_or_free(task);
  return cudaSuccess;
}

CUDA_ON_CPU_END
