// A file that has only kernels, and so needs only device.cuh.
#include <cuguard/device.cuh>

extern "C" __global__ void fill(cuguard::span<int> values) {
  values[threadIdx.x] = 1;  // @store
}
