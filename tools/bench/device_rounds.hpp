// What the benchmarks of kernels share, beyond rounds.hpp.
#pragma once

#include <cuguard/cuguard.cuh>
#include <deque>
#include <string>

#include "rounds.hpp"

// Prints the GPU's name, or why there is none. Returns whether there is one.
inline bool print_gpu() {
  cudaDeviceProp device;
  const cuguard::result found = CUGUARD_TRY(cudaGetDeviceProperties(&device, 0));
  found ? std::puts(device.name) : std::printf("no usable GPU: %s\n", found.error().status().name);
  return static_cast<bool>(found);
}

// A way whose batch queues its work several times, and then waits for it.
inline way timed(const std::string& name, std::function<void()> queue) {
  static std::deque<std::string> names;
  const auto run_batch = [queue](int batch) {
    for (int i = 0; i < batch; ++i) queue();
    cuguard::synchronize(nullptr);
  };
  return {names.emplace_back(name).c_str(), run_batch, {}};
}
