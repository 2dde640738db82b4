// Transposes a matrix through tiles in shared memory, so that both reads and writes run along rows.
#pragma once

#include <cuguard/cuguard.cuh>

constexpr unsigned NAME_threads = 256;

template <class T>
constexpr unsigned NAME_side = sizeof(T) <= 4 ? 64 : 32;

template <class T>
__global__ void NAME_kernel(cuguard::span2d<const T> in, cuguard::span2d<T> out, unsigned tiles_across) {
  constexpr unsigned side = NAME_side<T>, step = NAME_threads / side;
  __shared__ cuguard::array<T, side, side + 1> tile;  // the spare column puts a column's elements in different banks

  // Each tile is checked once, here. Those on the edges come out smaller.
  const std::size_t row = std::size_t{blockIdx.x / tiles_across} * side;
  const std::size_t column = std::size_t{blockIdx.x % tiles_across} * side;
  const auto from = in.tile(row, column, side, side);
  const auto to = out.tile(column, row, side, side);

  // The remainders tell the compiler each index's range, so the checks on `tile` vanish.
  const unsigned x = threadIdx.x % side, first_y = threadIdx.x / side % step;
  CUGUARD_UNROLL
  for (unsigned k = 0, y = first_y; k < side / step; ++k, y += step) {
    if (from.contains(y, x)) tile(y, x) = from(y, x);
  }
  __syncthreads();
  CUGUARD_UNROLL
  for (unsigned k = 0, y = first_y; k < side / step; ++k, y += step) {
    if (to.contains(y, x)) to(y, x) = tile(x, y);
  }
}

// Queues out(c, r) = in(r, c). The two must not overlap.
template <class T>
void NAME(cuguard::span2d<const T> in, cuguard::span2d<T> out, cudaStream_t stream) {
  cuguard::require(out.rows() == in.columns() && out.columns() == in.rows(), "{} by {} does not transpose to {} by {}",
                   in.rows(), in.columns(), out.rows(), out.columns());
  constexpr unsigned side = NAME_side<T>;
  const std::size_t down = (in.rows() + side - 1) / side, across = (in.columns() + side - 1) / side;
  cuguard::launch(NAME_kernel<T>, {cuguard::over(down * across * NAME_threads), cuguard::block(NAME_threads), stream},
                  in, out, across);
}
