// Built-in indices, shared memory, and what threads do together.
#pragma once

#include "print.cuh"

__global__ void note_indices(cuguard::span<unsigned> seen) {
  const unsigned block = (blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x;
  const unsigned thread = (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
  // A warp is 32 threads in that order, whatever the block's shape.
  const unsigned first_of_warp = __shfl_sync(__activemask(), thread, 0);
  atomicAdd(&seen[block * blockDim.x * blockDim.y * blockDim.z + thread], 1 + first_of_warp / warpSize);
}

inline void indices() {
  auto seen = zeros<unsigned>(3 * 4 * 5 * 60);
  cuguard::launch(note_indices, {cuguard::grid(3, 4, 5), cuguard::block(5, 4, 3)}, seen);
  const auto all = fetch(seen);
  for (std::size_t i = 0; i < all.size(); ++i) EXPECT(all[i] == all[i % 60]);
  print("1 + warp", std::vector<unsigned>(all.begin(), all.begin() + 60));
}

__device__ int block_sum(int value) {
  static __shared__ int sums[32];
  for (int step = 16; step > 0; step /= 2) value += __shfl_xor_sync(~0u, value, step);
  if (threadIdx.x % 32 == 0) sums[threadIdx.x / 32] = value;
  __syncthreads();
  value = 0;
  for (unsigned warp = 0; warp < blockDim.x / 32; ++warp) value += sums[warp];
  return value;
}

__global__ void __launch_bounds__(1024) use_shared(int* __restrict__ out) {
  __shared__ __align__(16) int fixed[1024];
  const auto first = cuguard::dynamic_shared<int>(), second = cuguard::dynamic_shared<int>(4096, 1024);
  const int t = static_cast<int>(threadIdx.x), b = static_cast<int>(blockIdx.x);
  fixed[t] = t * b;
  second[t] = t + b;
  const int votes =
      __syncthreads_count(t % 3 == b) + 1000 * __syncthreads_or(t == 2000 * b) + 10000 * __syncthreads_and(t >= b);
  const int sum = block_sum(fixed[1023 - t] * (t % 5) + first[2047 - t] * (t % 7));
  if (t == 0) out[2 * b] = sum, out[2 * b + 1] = votes;
}

inline void shared_memory() {
  cuguard::device_buffer<int> out(6);
  cuguard::launch(use_shared, {cuguard::grid(3), cuguard::block(1024), cuguard::shared_bytes(8192)}, out.data());
  print("sum and votes of each block", fetch(out));
}

__global__ void exchange(cuguard::span2d<long long> out) {
  const int t = static_cast<int>(threadIdx.x), lane = t % 32;
  int row = 0, are_equal = 0;
  out(row++, t) = __shfl_sync(~0u, t, 3 * t + 1);
  out(row++, t) = __shfl_sync(~0u, t, -t, 8);
  out(row++, t) = __shfl_up_sync(~0u, t, 3);
  out(row++, t) = __shfl_up_sync(~0u, t, lane % 5, 4);
  out(row++, t) = __shfl_down_sync(~0u, t, 5, 16);
  out(row++, t) = __shfl_down_sync(~0u, t, 33);
  out(row++, t) = __shfl_xor_sync(~0u, t, 5);
  out(row++, t) = __shfl_xor_sync(~0u, t, 12, 8);
  out(row++, t) = __shfl_xor_sync(~0u, -(1ll << 40) - t, 1);
  out(row++, t) = static_cast<long long>(4 * __shfl_xor_sync(~0u, t + 0.25, 2) * __shfl_xor_sync(~0u, 1.0f * t, 1));
  out(row++, t) = lane < 8 ? __shfl_xor_sync(0xff, t, 7) : __shfl_sync(~0xffu, t, 9);
  out(row++, t) = __ballot_sync(~0u, t % 3);
  out(row++, t) = __ballot_sync(lane % 2 ? 0xaaaaaaaa : 0x55555555, t > 9);
  out(row++, t) = __any_sync(~0u, t == 40) + 10 * __all_sync(~0u, t < 63) + 100 * __uni_sync(~0u, t < 20);
#if !defined(__CUDA_ARCH__) || __CUDA_ARCH__ >= 800
  out(row++, t) = __match_any_sync(~0u, t / 5);
  out(row++, t) = __match_all_sync(~0u, t > 40, &are_equal) / 2, out(row - 1, t) += are_equal;
  out(row++, t) = __reduce_add_sync(~0u, t - 20) + 1000ll * __reduce_min_sync(~0u, 9 - t) +
                  100000ll * __reduce_max_sync(~0u, 1u * t);
  out(row++, t) = __reduce_and_sync(~0u, 1u * t) + 1000 * __reduce_or_sync(~0u, 1u * t) +
                  1000000 * __reduce_xor_sync(~0u, 1u * t * t % 97);
#endif
  __syncwarp();
  if (lane >= 20) return;
  out(row++, t) = __ballot_sync(~0u, 1) + are_equal;  // no one waits for a lane that has exited
}

inline void warps() {
  print_table(exchange, 64,
              {"to a lane", "within 8", "up", "up within 4", "down within 16", "down by 33", "xor", "xor beyond 8",
               "64 bits", "reals", "two masks", "ballot", "two ballots", "any, all, uniform", "match any", "match all",
               "add, min, max", "and, or, xor", "after exits"});
}

struct counters {
  int signed_ones[7];
  unsigned unsigned_ones[4];
  unsigned long long wide[2];
  float single;
  double twice;
};

__global__ void update(counters* to) {
  const int t = static_cast<int>(blockIdx.x * blockDim.x + threadIdx.x);
  atomicAdd(&to->signed_ones[0], 1 << 29);
  atomicSub(&to->signed_ones[1], t);
  atomicMin(&to->signed_ones[2], 5 - t);
  atomicMax_block(&to->signed_ones[3], t < 100 ? t : 0);
  atomicOr(&to->signed_ones[4], 1 << t % 20);
  atomicXor_system(&to->signed_ones[5], t * t);
  for (int seen = 0, found; (found = atomicCAS(&to->signed_ones[6], seen, seen + 3)) != seen;) seen = found;
  atomicInc(&to->unsigned_ones[0], 16);
  atomicDec(&to->unsigned_ones[1], 16);
  atomicAdd(&to->unsigned_ones[2], atomicExch(&to->unsigned_ones[3], 7));
  atomicAdd(&to->wide[0], 1ull << 40);
  atomicMax(&to->wide[1], 1ull * t << 33);
  atomicAdd(&to->single, 0.5f);
  atomicAdd(&to->twice, 0.25 * t);
  __threadfence();
}

inline void atomics() {
  auto buffer = zeros<counters>(1);
  cuguard::launch(update, {cuguard::grid(7), cuguard::block(101)}, buffer.data());
  const counters all = fetch(buffer)[0];
  print("add, sub, min, max, or, xor, cas", std::vector<int>(all.signed_ones, all.signed_ones + 7));
  print("inc, dec, exchanged, last", std::vector<unsigned>(all.unsigned_ones, all.unsigned_ones + 4));
  print("64 bits", std::vector<unsigned long long>(all.wide, all.wide + 2));
  print("reals", std::vector<double>{all.single, all.twice});
}
