// Computes running totals (an inclusive scan), tile by tile.
#pragma once

#include <cuguard/cuguard.cuh>

constexpr unsigned NAME_threads = 256;
constexpr unsigned NAME_run = 7;  // for each thread; an odd number keeps a warp's runs in different banks
constexpr unsigned NAME_tile = NAME_threads * NAME_run;

struct NAME_add {
  template <class T>
  __host__ __device__ T operator()(T a, T b) const {
    return a + b;
  }
};

// Each block scans one tile as if it were the first, and gives its total.
template <class T, class Op>
__global__ void NAME_kernel(cuguard::span<const T> in, cuguard::span<T> out, cuguard::span<T> totals, T identity,
                            Op op) {
  __shared__ cuguard::array<T, NAME_tile> items;
  __shared__ cuguard::array<T, NAME_threads> sums;
  const std::size_t first = std::size_t{blockIdx.x} * NAME_tile;
  const auto from = in.tile(first, NAME_tile);
  const auto to = out.subspan(first, from.size());
  const unsigned thread = threadIdx.x % NAME_threads;  // this tells the compiler its range, so checks below vanish

  // The last tile is filled up with the identity, so that all threads can take the same steps.
  for (unsigned k = 0, i = thread; k < NAME_run; ++k, i += NAME_threads) {
    items[i] = from.contains(i) ? from[i] : identity;
  }
  __syncthreads();

  const auto run = items.view().subspan(thread * NAME_run, NAME_run);
  T sum = identity;
  for (unsigned k = 0; k < NAME_run; ++k) sum = op(sum, run[k]);
  sums[thread] = sum;
  __syncthreads();
  for (unsigned step = 1; step < NAME_threads; step *= 2) {
    if (thread >= step) sum = op(sums[thread - step], sum);
    __syncthreads();
    sums[thread] = sum;
    __syncthreads();
  }
  sum = thread > 0 ? sums[thread - 1] : identity;
  for (unsigned k = 0; k < NAME_run; ++k) run[k] = sum = op(sum, run[k]);
  __syncthreads();

  for (unsigned k = 0, i = thread; k < NAME_run; ++k, i += NAME_threads) {
    if (to.contains(i)) to[i] = items[i];
  }
  if (thread == NAME_threads - 1) totals[blockIdx.x] = sum;
}

// Each block adds to one tile the total of all the tiles before it.
template <class T, class Op>
__global__ void NAME_carry_kernel(cuguard::span<T> out, cuguard::span<const T> totals, Op op) {
  const auto tile = out.tile((std::size_t{blockIdx.x} + 1) * NAME_tile, NAME_tile);
  const T carry = totals[blockIdx.x];
  for (unsigned k = 0, i = threadIdx.x; k < NAME_run; ++k, i += NAME_threads) {
    if (tile.contains(i)) tile[i] = op(carry, tile[i]);
  }
}

constexpr std::size_t NAME_scratch_size(std::size_t count) {
  const std::size_t tiles = (count + NAME_tile - 1) / NAME_tile;
  return tiles > 1 ? tiles + NAME_scratch_size(tiles) : tiles;
}

// Queues out[i] = in[0] op ... op in[i]. `op` must be associative. `out` may be `in`. `scratch` needs
// NAME_scratch_size(in.size()) elements.
template <class T, class Op = NAME_add>
void NAME(cuguard::span<const T> in, cuguard::span<T> out, cuguard::span<T> scratch, cudaStream_t stream,
          T identity = {}, Op op = {}) {
  cuguard::require(in.size() == out.size(), "sizes {} and {} must be equal", in.size(), out.size());
  cuguard::require(scratch.size() >= NAME_scratch_size(in.size()), "the scratch needs {} elements, not {}",
                   NAME_scratch_size(in.size()), scratch.size());
  const std::size_t tiles = (in.size() + NAME_tile - 1) / NAME_tile;
  const auto totals = scratch.subspan(0, tiles);
  const cuguard::block block(NAME_threads);
  cuguard::launch(NAME_kernel<T, Op>, {cuguard::over(tiles * NAME_threads), block, stream}, in, out, totals, identity,
                  op);
  if (tiles <= 1) return;
  ::NAME<T>(totals, totals, scratch.subspan(tiles), stream, identity, op);
  cuguard::launch(NAME_carry_kernel<T, Op>, {cuguard::grid(tiles - 1), block, stream}, out, totals, op);
}
