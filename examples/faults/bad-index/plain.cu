// Every call is checked here, and still nothing notices that the kernel wrote outside its array.
#include "scenario.hpp"

__global__ void fill(float* values, int shift) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < 1000) values[i + shift] = 7;
}

static void shifted(int shift) {
  float* arrays = nullptr;  // three of 1000 elements, of which the kernel is given the middle one
  float neighbour = 0;
  EXPECT(cudaMalloc(&arrays, 3000 * sizeof(float)) == cudaSuccess);
  EXPECT(cudaMemset(arrays, 0, 3000 * sizeof(float)) == cudaSuccess);
  fill<<<4, 256>>>(arrays + 1000, shift);
  EXPECT(cudaGetLastError() == cudaSuccess && cudaDeviceSynchronize() == cudaSuccess);
  EXPECT(cudaMemcpy(&neighbour, arrays + (shift > 0 ? 2000 : 999), sizeof(float), cudaMemcpyDefault) == cudaSuccess);
  std::printf("the neighbouring array now holds %g\n", neighbour);
}

int main(int argc, char** argv) {
  return run_scenario(argc, argv, {{"past-end", [] { shifted(1); }}, {"negative", [] { shifted(-1); }}});
}
