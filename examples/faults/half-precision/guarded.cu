// __half and __nv_bfloat16 in atomic updates, shared arrays, packets and reports.
#include <cuda_bf16.h>
#include <cuda_fp16.h>

#include <cuguard/cuguard.cuh>
#include <vector>

#include "guarded_scenario.hpp"

using cuguard::block;
using cuguard::grid;
using cuguard::span;

template <class T>
static std::vector<float> run(void (*kernel)(span<T>), int threads, const std::vector<float>& initial) {
  std::vector<T> values(initial.begin(), initial.end());
  cuguard::device_buffer<T> buffer(values.size());
  buffer.copy_from(values);
  cuguard::launch(kernel, {grid(threads / 32), block(32)}, buffer);
  buffer.copy_to(values);
  return {values.begin(), values.end()};
}

// Neighbours in one 32-bit word get different updates at once. Every value is exact in both formats.
template <class T, class Pair>
__global__ void contend(span<T> x) {
  const auto id = static_cast<float>(blockIdx.x * blockDim.x + threadIdx.x);
  const T one(1.0f);
  cuguard::atomic_add(x[0], one);
  cuguard::atomic_min(x[1], T(-id));
  cuguard::atomic_max(x[2], T(id));
  cuguard::atomic_add(x[5], cuguard::atomic_exchange(x[4], T(0.0f)));  // one thread gets the first value
  if (static_cast<float>(cuguard::atomic_compare_exchange(x[7], T(-1.0f), one)) < 0) cuguard::atomic_add(x[6], one);
  cuguard::atomic_add(cuguard::view_as<Pair>(x.subspan(8, 2))[0], Pair(one, T(-0.5f)));
  cuguard::atomic_max(x[10], T(id));  // the last element, which has no neighbour
}

template <class T>
__global__ void through_shared(span<T> x) {
  __shared__ cuguard::array<T, 2, 4> tile;
  const auto packets = cuguard::view_as<cuguard::packet<T>>(x);
  const auto eight = packets[0];
  if (threadIdx.x < 8) tile[threadIdx.x / 4][threadIdx.x % 4] = eight[7 - threadIdx.x];
  __syncthreads();
  cuguard::atomic_add(tile[0][0], T(1.0f));
  cuguard::atomic_max(tile[0][1], T(static_cast<float>(threadIdx.x)));
  __syncthreads();
  if (threadIdx.x < 8) x[threadIdx.x] = tile[threadIdx.x / 4][threadIdx.x % 4];
}

template <class T, class Pair>
static void healthy() {
  EXPECT(run<T>(contend<T, Pair>, 256, {0, 5, -5, 42, 9, 0, 0, -1, 0, 0, 0}) ==
         std::vector<float>{256, -255, 255, 42, 0, 9, 1, 1, 256, -128, 255});
  EXPECT(run<T>(through_shared<T>, 32, {0, 1, 2, 3, 4, 5, 6, 7}) == std::vector<float>{39, 31, 5, 4, 3, 2, 1, 0});
}

__global__ void demand(__half a, __nv_bfloat16 b) {
  cuguard::require(static_cast<float>(a) < static_cast<float>(b), "{} is not below {}", a, b);  // @require
}

static void requirement() {
  cuguard::launch(demand, {grid(1), block(1)}, __half(1.5f), __nv_bfloat16(-0.25f));
  cuguard::synchronize(nullptr);
}

int main(int argc, char** argv) {
  return run_guarded(argc, argv,
                     {{"half", healthy<__half, __half2>},
                      {"bfloat16", healthy<__nv_bfloat16, __nv_bfloat162>},
                      {"require", requirement}});
}
