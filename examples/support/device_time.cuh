// How the examples' kernels wait. clock64() cannot bound a wait: where other processes fault on the same GPU, its count
// restarts in the middle of a kernel.
#pragma once

__device__ __forceinline__ long long device_nanoseconds() {
  long long now;
  asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(now));
  return now;
}

// Returns after that long, or as soon as `release` is given and holds anything but 0.
__device__ __forceinline__ void spin_for(long long microseconds, const volatile int* release = nullptr) {
  const long long end = device_nanoseconds() + microseconds * 1000;
  while (device_nanoseconds() < end && !(release && *release != 0)) continue;
}
