#include <cuguard/cuguard.cuh>

__global__ void raw_kernel(float* values, std::size_t count) {
  if (threadIdx.x < count) values[threadIdx.x] = 1;
}

__global__ void guarded_kernel(cuguard::span<float> values) { values[threadIdx.x] = 1; }
