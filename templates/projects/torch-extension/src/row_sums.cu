#include "element_types.cuh"
#include "row_sums.hpp"

template <class T>
__global__ void row_sums_kernel(cuguard::strided<const T, 2> matrix, cuguard::span<T> sums) {
  for (auto r : cuguard::grid_stride(matrix.extent(0))) {
    const auto row = matrix.select(0, r);
    float sum = 0;
    for (std::size_t c = 0; c < row.size(); ++c) sum += load(row[c]);
    store(sums[r], sum);
  }
}

template <class T>
void row_sums(cuguard::strided<const T, 2> matrix, cuguard::span<T> sums, cudaStream_t stream) {
  cuguard::launch(row_sums_kernel<T>, {cuguard::over(matrix.extent(0)), stream}, matrix, sums);
}

#define INSTANTIATE(T) template void row_sums<T>(cuguard::strided<const T, 2>, cuguard::span<T>, cudaStream_t);
FOR_EACH_ELEMENT_TYPE(INSTANTIATE)
