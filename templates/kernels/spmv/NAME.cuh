// Multiplies a sparse matrix in CSR form by a vector, with a few lanes of a warp for each row.
#pragma once

#include <cuguard/cuguard.cuh>

constexpr unsigned NAME_lanes = 8;  // a power of two up to 32; more suit longer rows

template <class T, class Offset, class Column>
__global__ void NAME_kernel(cuguard::span<const Offset> offsets, cuguard::span<const Column> columns,
                            cuguard::span<const T> values, cuguard::span<const T> x, cuguard::span<T> y) {
  const std::size_t row = (std::size_t{blockIdx.x} * blockDim.x + threadIdx.x) / NAME_lanes;
  const unsigned lane = threadIdx.x % NAME_lanes;
  T sum{};
  if (y.contains(row)) {
    // A row is checked once. Offsets that fall, or that pass the end, are reported here.
    const Offset first = offsets[row], count = offsets[row + 1] - first;
    const auto row_columns = columns.subspan(first, count);
    const auto row_values = values.subspan(first, count);
    for (std::size_t k = lane; k < row_values.size(); k += NAME_lanes) {
      const T value = row_values[k];
      sum += value * x[row_columns[k]];
    }
  }
  // Lanes beyond the last row take part too, because the shuffle waits for the whole warp.
  for (unsigned step = NAME_lanes / 2; step > 0; step /= 2) sum += __shfl_down_sync(~0u, sum, step, NAME_lanes);
  if (lane == 0 && y.contains(row)) y[row] = sum;
}

// Queues y = A x. Row r of A has the entries from offsets[r] up to offsets[r + 1] of `columns` and `values`.
template <class T, class Offset = int, class Column = int>
void NAME(cuguard::span<const Offset> offsets, cuguard::span<const Column> columns, cuguard::span<const T> values,
          cuguard::span<const T> x, cuguard::span<T> y, cudaStream_t stream) {
  cuguard::require(offsets.size() == y.size() + 1, "{} rows need one more offset than that, not {}", y.size(),
                   offsets.size());
  cuguard::launch(NAME_kernel<T, Offset, Column>, {cuguard::over(y.size() * NAME_lanes), stream}, offsets, columns,
                  values, x, y);
}
