// What the benchmark of the kernel templates times. workloads.cu is built once for each mode of the guards.
#pragma once

#include <cuguard/cuguard.cuh>
#include <functional>
#include <vector>

// Each array is ten times the size of the GPU's cache.
constexpr std::size_t rows = 8192, columns = 16384, count = rows * columns;
constexpr std::size_t product_side = 2048;
constexpr std::size_t row_length = 32;  // of the sparse matrix, on average

struct inputs {
  cuguard::device_buffer<float> a{count}, b{count}, out{count}, scratch{count / 1024};
  cuguard::device_buffer<int> permutation{count}, offsets{count / row_length + 1}, band{count};
  cuguard::device_buffer<unsigned long long> counts{256};
};

struct workload {
  const char* name;
  const void* kernel;  // the one that does most of the work
  std::function<void()> queue;
};

std::vector<workload> workloads_stop(inputs&), workloads_skip(inputs&), workloads_off(inputs&);
