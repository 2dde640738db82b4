// What a device thread does with a bad index: leave one whole report, then stop the kernel.
#pragma once

#ifdef __CUDACC__

#include <cstdio>

#include "guard_memory.hpp"
#include "integer.hpp"

CUGUARD_DETAIL_BEGIN
namespace detail {

// Keeps the end of a text that is too long, which is the part of a path that matters.
template <unsigned Capacity>
__device__ void copy_tail(char (&to)[Capacity], const char* from) {
  unsigned length = 0;
#pragma unroll 1
  while (from[length] != '\0') ++length;
  if (length >= Capacity) {
    from += length - (Capacity - 1);
    length = Capacity - 1;
  }
#pragma unroll 1
  for (unsigned i = 0; i < length; ++i) to[i] = from[i];
}

// Waits for another thread to finish its report, for about a second at most.
__device__ inline void wait_until_written(const volatile unsigned& state) {
  const long long start = clock64();
  while (state != written && clock64() - start < 2'000'000'000) {
#if __CUDA_ARCH__ >= 700
    __nanosleep(100'000);
#endif
  }
}

// False if the record was taken by a kernel from another file or on another device.
__device__ inline bool record_fault(guard_token token, const located_index& index, unsigned long long size) {
  const auto site = static_cast<unsigned>(token % launch_site_count);
  fault_record& record = *reinterpret_cast<fault_record*>(token - site);
#if __CUDA_ARCH__ >= 600
  const unsigned before = atomicCAS_system(&record.state, vacant, being_written);
#else
  const unsigned before = atomicCAS(&record.state, vacant, being_written);
#endif
  if (before != vacant) {
    wait_until_written(record.state);
    return false;
  }
  record.site = site;
  record.index_magnitude = index.value.magnitude();
  record.index_is_negative = index.value.negative();
  record.size = size;
  record.line = index.line;
  record.block = blockIdx;
  record.thread = threadIdx;
  record.grid_shape = {gridDim.x, gridDim.y, gridDim.z};
  record.block_shape = {blockDim.x, blockDim.y, blockDim.z};
  copy_tail(record.function, index.function);
  copy_tail(record.file, index.file);
  __threadfence_system();
  *static_cast<volatile unsigned*>(&record.state) = written;
  __threadfence_system();
  return true;
}

// The arguments are scalars so that the caller, which is hot, keeps nothing in local memory for this call.
[[noreturn]] __device__ __noinline__ inline void trap_bad_index(guard_token token, unsigned long long bits,
                                                                bool is_signed, unsigned long long size,
                                                                const char* file, int line, const char* function) {
  // One thread reports. A trap from any other could cut it short, so they wait here until its trap ends them.
  static unsigned election = vacant;
  if (atomicCAS(&election, vacant, being_written) == vacant) {
    located_index index(bits, file, line, function);
    index.value.is_signed = is_signed;
    if (token == 0 || !record_fault(token, index, size)) {
      printf(
          "cuguard: out-of-bounds access in device function %s\n  index %s%llu, size %llu\n"
          "  at        %s:%d, block (%u,%u,%u), thread (%u,%u,%u)\n",
          function, index.value.sign(), index.value.magnitude(), size, file, line, blockIdx.x, blockIdx.y, blockIdx.z,
          threadIdx.x, threadIdx.y, threadIdx.z);
    }
    __trap();
  }
  wait_until_written(election);
  // Before Volta, the reporter cannot run while a thread of its own warp waits. Leaving lets it go on.
  asm volatile("exit;");
  __builtin_unreachable();
}

}  // namespace detail
CUGUARD_DETAIL_END

#endif
