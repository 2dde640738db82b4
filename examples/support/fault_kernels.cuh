// Kernels that the examples share. None has a guard, and each ends by itself.
#pragma once

#include "device_time.cuh"

// No allocation has this address.
inline int* const wild = reinterpret_cast<int*>(16);

static __global__ void store(int* to, int value) { *to = value; }

// Runs for a while, and then stores, unless `to` is null.
static __global__ void dawdle(int* to, unsigned milliseconds) {
  spin_for(milliseconds * 1000ll);
  if (to) *to = 1;
}

// A kernel's first launch loads it, which waits for the kernels that are running.
inline void load_fault_kernels() {
  cudaFuncAttributes ignored;
  (void)cudaFuncGetAttributes(&ignored, store);
  (void)cudaFuncGetAttributes(&ignored, dawdle);
}
