#include "parts.cuh"

__global__ void other_kernel(cuguard::span<float> values, int index) {
  values[index] = 1;  // @other_access
}

void in_other_file(cuguard::span<float> values, int index) {
  CUGUARD_LAUNCH(other_kernel<<<1, 1>>>(values, 0));
  cuguard::launch(other_kernel, {cuguard::grid(1), cuguard::block(1)}, values, index);  // @other_launch
}
