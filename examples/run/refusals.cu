// Plain CUDA that ignores a failed launch or call, and exits 0. A comment that names a scenario marks its line.
#include "../support/scenario.hpp"

__global__ void fill(float* out) { out[0] = 1; }

__global__ void __launch_bounds__(128) bounded(float* out) { out[0] = 1; }

// Gives the mistake, or a value that works if HEALTHY is set.
template <class Value>
Value mistake(Value wrong, Value right) {
  return std::getenv("HEALTHY") ? right : wrong;
}

float* memory() {
  float* data = nullptr;
  EXPECT(cudaMalloc(&data, 4096) == cudaSuccess);
  return data;
}

void deep_grid() {
  cudaLaunchConfig_t config = {};
  config.gridDim = dim3(1, 1, mistake(65536, 65535));
  config.blockDim = 32;
  (void)cudaLaunchKernelEx(&config, fill, memory());  // deep-grid
}

void empty_grid() {
  float* const data = memory();
  for (int i = 0; i < 1000; ++i) fill<<<mistake(0, 1), 32>>>(data);  // empty-grid
}

void large_block() {
  fill<<<1, mistake(2048, 1024)>>>(memory());  // large-block
}

void launch_bounds() {
  bounded<<<1, mistake(256, 128)>>>(memory());  // launch-bounds
}

void shared_memory() {
  fill<<<1, 1, mistake(65536, 49152)>>>(memory());  // shared-memory
}

void cooperative() {
  float* data = memory();
  void* arguments[] = {&data};
  (void)cudaLaunchCooperativeKernel(fill, mistake(100000, 1), 1024, arguments);  // cooperative
}

void long_copy() {
  static char host[1 << 24];
  (void)cudaMemcpy(memory(), host, mistake(1 << 24, 4096), cudaMemcpyHostToDevice);  // long-copy
}

void host_memset() {
  float host = 1;
  (void)cudaMemsetAsync(mistake(&host, memory()), 0, sizeof host);  // host-memset
}

void second_free() {
  float* const data = memory();
  EXPECT(cudaFree(data) == cudaSuccess);
  (void)cudaFree(mistake<float*>(data, nullptr));  // second-free
}

// These are answers, and no failures.
void routine() {
  void* data = nullptr;
  EXPECT(cudaMalloc(&data, 1ull << 50) == cudaErrorMemoryAllocation);
  fill<<<1, 1>>>(memory());
  while (cudaStreamQuery(nullptr) == cudaErrorNotReady) continue;
  EXPECT(cudaDeviceReset() == cudaSuccess);
  fill<<<1, 1>>>(memory());
}

// For a build that has no code for this GPU.
void question() {
  cudaFuncAttributes attributes;
  EXPECT(cudaFuncGetAttributes(&attributes, fill) == cudaErrorNoKernelImageForDevice);
}

int main(int argc, char** argv) {
  return run_scenario(argc, argv,
                      {{"deep-grid", deep_grid},
                       {"empty-grid", empty_grid},
                       {"large-block", large_block},
                       {"launch-bounds", launch_bounds},
                       {"shared-memory", shared_memory},
                       {"cooperative", cooperative},
                       {"long-copy", long_copy},
                       {"host-memset", host_memset},
                       {"second-free", second_free},
                       {"routine", routine},
                       {"question", question}});
}
