#include <cuguard/cuguard.cuh>

__global__ void raw_kernel(float* values, std::size_t count) {
  if (threadIdx.x < count) values[threadIdx.x] = 1;
}

__global__ void guarded_kernel(cuguard::span<float> values) { values[threadIdx.x] = 1; }

__global__ void empty_kernel() {}

__global__ void busy_kernel(long long cycles) {
  // The count can restart in the middle of a kernel.
  for (const long long start = clock64(); llabs(clock64() - start) < cycles;) {
  }
}

__global__ void marking_kernel(volatile unsigned* mark) {
  if (threadIdx.x == 0) *mark = 1;
}
