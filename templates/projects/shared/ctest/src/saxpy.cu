#include "saxpy.hpp"

// Every x[...] and y[...] is checked. A bad index stops the kernel, and the host's next check reports this line.
__global__ void saxpy_kernel(float a, cuguard::span<const float> x, cuguard::span<float> y) {
  for (auto i : cuguard::grid_stride(y.size())) y[i] += a * x[i];
}

void saxpy(float a, cuguard::span<const float> x, cuguard::span<float> y, cudaStream_t stream) {
  cuguard::launch(saxpy_kernel, {cuguard::over(y.size()), stream}, a, x, y);
}
