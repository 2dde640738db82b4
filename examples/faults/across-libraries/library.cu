#include "parts.cuh"

static __global__ void library_kernel(cuguard::span<float> values, int index) {
  values[index] = 1;  // @library_access
}

void in_library(float* raw, int index, bool refused) {
  if (refused) CUGUARD_LAUNCH(library_kernel<<<1, 2048>>>({}, index));                       // @library_refusal
  cuguard::launch(library_kernel, {cuguard::grid(1), cuguard::block(1)}, {raw, 10}, index);  // @library_launch
}
