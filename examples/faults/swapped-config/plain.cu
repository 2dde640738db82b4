#include "scenario.hpp"

__global__ void print_shape() {
  if (blockIdx.x == 0 && threadIdx.x == 0) printf("%u blocks of %u threads\n", gridDim.x, blockDim.x);
}

static void swapped() {
  const int blocks = 4, threads = 256;
  print_shape<<<threads, blocks>>>();
  EXPECT(cudaGetLastError() == cudaSuccess && cudaDeviceSynchronize() == cudaSuccess);
}

int main(int argc, char** argv) { return run_scenario(argc, argv, {{"swapped", swapped}}); }
