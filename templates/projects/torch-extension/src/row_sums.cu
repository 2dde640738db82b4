#include "row_sums.hpp"

__global__ void row_sums_kernel(cuguard::span2d<const float> matrix, cuguard::span<float> sums) {
  for (auto r : cuguard::grid_stride(matrix.rows())) {
    const auto row = matrix.row(r);
    float sum = 0;
    for (std::size_t c = 0; c < row.size(); ++c) sum += row[c];
    sums[r] = sum;
  }
}

void row_sums(cuguard::span2d<const float> matrix, cuguard::span<float> sums, cudaStream_t stream) {
  cuguard::launch(row_sums_kernel, {cuguard::over(matrix.rows()), stream}, matrix, sums);
}
