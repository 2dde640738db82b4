#include "scenario.hpp"

__global__ void count_threads(unsigned* count) { atomicAdd(count, 1u); }

static void fault() {
  unsigned* count = nullptr;
  EXPECT(cudaMallocHost(&count, sizeof *count) == cudaSuccess);
  *count = 0;
  count_threads<<<4, 2048>>>(count);
  const cudaError_t status = cudaDeviceSynchronize();
  std::printf("%s, and %u threads ran\n", cudaGetErrorName(status), *count);
}

int main(int argc, char** argv) { return run_scenario(argc, argv, {{"fault", fault}}); }
