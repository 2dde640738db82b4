// The compile time of a file that has only kernels. Without USE_CUGUARD this is the baseline.
#ifdef USE_CUGUARD
#include <cuguard/device.cuh>

__global__ void scale(cuguard::span<float> values) {
  const size_t i = size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (i < values.size()) values[i + 1] *= 2;  // an index that the compiler cannot prove good, so the guard stays in
}
#else
__global__ void scale(float* values, size_t count) {
  const size_t i = size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (i < count) values[i + 1] *= 2;
}
#endif
