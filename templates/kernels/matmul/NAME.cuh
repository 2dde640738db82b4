// Multiplies two matrices through tiles in shared memory, with a 4 by 4 patch of the result in each thread.
#pragma once

#include <cuguard/cuguard.cuh>
#include <type_traits>

constexpr unsigned NAME_threads = 256;
constexpr unsigned NAME_side = 64;

template <class T, class Result = T, class Sum = Result>
__global__ void NAME_kernel(cuguard::span2d<const T> a, cuguard::span2d<const T> b, cuguard::span2d<Result> c,
                            unsigned tiles_across) {
  using sum = cuguard::compute_type<Sum>;
  constexpr unsigned side = NAME_side, depth = 16, patch = 4;
  __shared__ cuguard::array<sum, depth, side + patch> left;  // transposed; the padding spreads it over the banks
  __shared__ cuguard::array<sum, depth, side> right;

  const std::size_t row = std::size_t{blockIdx.x / tiles_across} * side;
  const std::size_t column = std::size_t{blockIdx.x % tiles_across} * side;
  const unsigned thread = threadIdx.x % NAME_threads;  // this tells the compiler its range, so checks below vanish
  const unsigned y = thread / (side / patch) * patch, x = thread % (side / patch) * patch;

  cuguard::array<sum, patch, patch> sums{};
  for (std::size_t start = 0; start < a.columns(); start += depth) {
    // Tiles on the edges are filled up with zeros, so that all threads can take the same steps.
    const auto from_a = a.tile(row, start, side, depth);
    const auto from_b = b.tile(start, column, depth, side);
    CUGUARD_UNROLL
    for (unsigned k = 0, i = thread; k < side * depth / NAME_threads; ++k, i += NAME_threads) {
      const T of_a = from_a.contains(i / depth, i % depth) ? from_a(i / depth, i % depth) : T{};
      const T of_b = from_b.contains(i / side, i % side) ? from_b(i / side, i % side) : T{};
      left(i % depth, i / depth) = cuguard::numeric_cast<sum>(of_a);
      right(i / side, i % side) = cuguard::numeric_cast<sum>(of_b);
    }
    __syncthreads();
    CUGUARD_UNROLL
    for (unsigned k = 0; k < depth; ++k) {
      CUGUARD_UNROLL
      for (unsigned n = 0; n < patch * patch; ++n) {
        const unsigned i = n / patch, j = n % patch;
        sums(i, j) += left(k, y + i) * right(k, x + j);
      }
    }
    __syncthreads();
  }

  const auto to = c.tile(row, column, side, side);
  CUGUARD_UNROLL
  for (unsigned n = 0; n < patch * patch; ++n) {
    const unsigned i = n / patch, j = n % patch;
    if (to.contains(y + i, x + j)) to(y + i, x + j) = cuguard::numeric_cast<Result>(sums(i, j));
  }
}

// Queues c = a b. `c` must not overlap the others. Its elements have the type `Result`, which is never deduced, and
// are added up in cuguard::compute_type<Sum>. So NAME<std::int8_t, int> gives ints, and NAME<float, float, double>
// rounds to float only once.
template <class T, class Result = T, class Sum = Result>
void NAME(cuguard::span2d<const T> a, cuguard::span2d<const T> b, cuguard::span2d<std::decay_t<Result>> c,
          cudaStream_t stream) {
  cuguard::require(a.columns() == b.rows(), "a has {} columns, but b has {} rows", a.columns(), b.rows());
  cuguard::require(c.rows() == a.rows() && c.columns() == b.columns(), "the product is {} by {}, but c is {} by {}",
                   a.rows(), b.columns(), c.rows(), c.columns());
  const std::size_t down = (c.rows() + NAME_side - 1) / NAME_side, across = (c.columns() + NAME_side - 1) / NAME_side;
  cuguard::launch(NAME_kernel<T, Result, Sum>,
                  {cuguard::over(down * across * NAME_threads), cuguard::block(NAME_threads), stream}, a, b, c, across);
}
