// The baseline for compile time.
#include <cuda_runtime.h>

__global__ void scale(float* values, size_t count) {
  const size_t i = size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (i < count) values[i] *= 2;
}

void run(float* host, size_t count) {
  cudaStream_t stream = nullptr;
  float* values = nullptr;
  cudaStreamCreate(&stream);
  cudaMalloc(&values, count * sizeof(float));
  cudaMemcpyAsync(values, host, count * sizeof(float), cudaMemcpyDefault, stream);
  scale<<<(count + 255) / 256, 256, 0, stream>>>(values, count);
  cudaStreamSynchronize(stream);
  cudaFree(values);
  cudaStreamDestroy(stream);
}
