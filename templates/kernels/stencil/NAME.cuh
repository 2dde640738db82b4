// Computes each inner point of a grid from itself and its four neighbours.
#pragma once

#include <cuguard/cuguard.cuh>

constexpr unsigned NAME_threads = 128;  // a tile's columns
constexpr unsigned NAME_rows = 16;

// One step of heat diffusion.
struct NAME_diffuse {
  template <class T>
  __host__ __device__ T operator()(T centre, T north, T south, T west, T east) const {
    return (T(4) * centre + north + south + west + east) / T(8);
  }
};

template <class T, class Rule>
__global__ void NAME_kernel(cuguard::span2d<const T> in, cuguard::span2d<T> inner, unsigned tiles_across, Rule rule) {
  const std::size_t row = std::size_t{blockIdx.x / tiles_across} * NAME_rows;
  const std::size_t column = std::size_t{blockIdx.x % tiles_across} * NAME_threads;
  const auto to = inner.tile(row, column, NAME_rows, NAME_threads);

  // The input, shifted five ways. These are checked here, and have the extents of `to`, so the loop needs no checks.
  const auto centre = in.subspan(row + 1, column + 1, to.rows(), to.columns());
  const auto north = in.subspan(row, column + 1, to.rows(), to.columns());
  const auto south = in.subspan(row + 2, column + 1, to.rows(), to.columns());
  const auto west = in.subspan(row + 1, column, to.rows(), to.columns());
  const auto east = in.subspan(row + 1, column + 2, to.rows(), to.columns());

  const unsigned x = threadIdx.x;
  for (unsigned y = 0; y < NAME_rows; ++y) {
    if (to.contains(y, x)) to(y, x) = rule(centre(y, x), north(y, x), south(y, x), west(y, x), east(y, x));
  }
}

// Queues one step from `in` to `out`, which must not overlap. The border of `out` is left as it is.
template <class T, class Rule = NAME_diffuse>
void NAME(cuguard::span2d<const T> in, cuguard::span2d<T> out, cudaStream_t stream, Rule rule = {}) {
  cuguard::require(in.rows() == out.rows() && in.columns() == out.columns(), "{} by {} and {} by {} must be equal",
                   in.rows(), in.columns(), out.rows(), out.columns());
  if (out.rows() < 3 || out.columns() < 3) return;
  const auto inner = out.subspan(1, 1, out.rows() - 2, out.columns() - 2);
  const std::size_t down = (inner.rows() + NAME_rows - 1) / NAME_rows;
  const std::size_t across = (inner.columns() + NAME_threads - 1) / NAME_threads;
  cuguard::launch(NAME_kernel<T, Rule>, {cuguard::grid(down * across), cuguard::block(NAME_threads), stream}, in, inner,
                  across, rule);
}
