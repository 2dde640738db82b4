// What the benchmark of the kernel templates times. workloads.cu is built once for each mode of the guards, and
// once more with guards off and __restrict__.
#pragma once

#include <cuda_bf16.h>
#include <cuda_fp16.h>

#include <cuguard/cuguard.cuh>
#include <functional>
#include <string>
#include <vector>

// Each array of floats is ten times the size of the GPU's cache.
constexpr std::size_t rows = 8192, columns = 16384, count = rows * columns;
constexpr std::size_t scratch_count = count / 512;
constexpr std::size_t product_side = 2048;
constexpr std::size_t row_length = 32;  // of the sparse matrix, on average

struct inputs {
  cuguard::device_buffer<float> a{count}, b{count}, out{count}, scratch{scratch_count};
  cuguard::device_buffer<__half> halves{count};
  cuguard::device_buffer<__nv_bfloat16> bfloats{count};
  cuguard::device_buffer<int> permutation{count}, offsets{count / row_length + 1}, band{count};
  cuguard::device_buffer<unsigned long long> counts{256};
};

struct workload {
  std::string name;    // a template's, and after slashes any type and shape
  const void* kernel;  // the one that does most of the work
  std::function<void()> queue;
  int batch = 5;  // the calls that are timed together
};

std::vector<workload> workloads_stop(inputs&), workloads_skip(inputs&), workloads_off(inputs&),
    workloads_restrict(inputs&);
