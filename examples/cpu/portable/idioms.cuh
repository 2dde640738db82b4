// Ways of writing kernels that lean on how a GPU schedules its threads, or on how its functions are declared.
#pragma once

#include "print.cuh"

// One atomic for all the lanes that are here together.
__device__ void count_together(int* counter) {
  const unsigned lanes = __activemask();
  if (threadIdx.x % 32 == __ffs(static_cast<int>(lanes)) - 1u) atomicAdd(counter, __popc(lanes));
}

__global__ void count_by_branch(int* counters) {
  if (threadIdx.x % 4 == 0) {
    count_together(&counters[0]);
  } else {
    count_together(&counters[1]);
  }
}

// Each warp takes a lock, and holds it across its own barriers.
__global__ void add_under_lock(volatile int* sums, int* lock) {
  const unsigned lane = threadIdx.x % 32;
  while (lane == 0 && cuguard::atomic_compare_exchange(*lock, 0, 1) != 0) {
  }
  __syncwarp();
  if (lane < 4) sums[lane] = sums[lane] + 1;
  __threadfence();
  __syncwarp();
  if (lane == 0) atomicExch(lock, 0);
}

// The first and the last warp both wait for one in between.
__global__ void wait_for_flag(int* flag) {
  if (threadIdx.x == 32) atomicExch(flag, 7);
  while (threadIdx.x == 0 && atomicAdd(flag, 0) == 0) {
  }
  while (threadIdx.x == 64 && *static_cast<volatile int*>(flag) == 0) __nanosleep(100);
}

__device__ float2 max(float2 a, float2 b) { return make_float2(::max(a.x, b.x), ::max(a.y, b.y)); }

__device__ void atomicAdd(double2* to, float2 value) { ::atomicAdd(&to->x, value.x), ::atomicAdd(&to->y, value.y); }

__global__ void use_overloads(double2* sum) {
  float sine, cosine;
  sincospif(fdividef(umin(threadIdx.x, 2), 2), &sine, &cosine);
  atomicAdd(sum, max(make_float2(sine, cosine), make_float2(0.25f, __double2int_rd(-0.5 * umax(threadIdx.x, 1)))));
}

inline void idioms() {
  using namespace cuguard;
  auto counters = zeros<int>(2), sums = zeros<int>(5), flag = zeros<int>(1);
  auto sum = zeros<double2>(1);
  launch(count_by_branch, {grid(1), block(64)}, counters.data());
  launch(add_under_lock, {grid(2), block(128)}, sums.data(), sums.data() + 4);
  launch(wait_for_flag, {grid(1), block(96)}, flag.data());
  launch(use_overloads, {grid(1), block(4)}, sum.data());
  print("counted in two branches", fetch(counters));
  print("sums, and their lock", fetch(sums));
  print("flag", fetch(flag));
  print("overloads", std::vector<double>{fetch(sum)[0].x, fetch(sum)[0].y});
}
