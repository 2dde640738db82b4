// Each kernel in a .cu file below src/ becomes a function of `kernels` in index.ts.
#include <cuguard/cuguard.cuh>

// Every x[...] and y[...] is checked. A bad index stops the kernel, and the call rejects with this line.
__global__ void saxpy(float a, cuguard::span<const float> x, cuguard::span<float> y) {
  for (auto i : cuguard::grid_stride(y.size())) y[i] += a * x[i];
}

__global__ void row_sums(cuguard::span2d<const float> matrix, cuguard::span<float> sums) {
  for (auto r : cuguard::grid_stride(matrix.rows())) {
    const auto row = matrix.row(r);
    float sum = 0;
    for (std::size_t c = 0; c < row.size(); ++c) sum += row[c];
    sums[r] = sum;
  }
}
