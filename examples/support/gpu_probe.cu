// Says whether the GPU cases can run here, and if not, why. It uses plain CUDA, so that no bug of ours can skip them.
#include <cuda_runtime_api.h>

#include <cstdio>

int main() {
  cudaDeviceProp device{};
  const cudaError_t status = cudaGetDeviceProperties(&device, 0);
  if (status == cudaSuccess) {
    std::puts(device.name);
  } else {
    std::printf("no usable GPU: cudaGetDeviceProperties returned %s\n", cudaGetErrorName(status));
  }
  return status == cudaSuccess ? 0 : 1;
}
