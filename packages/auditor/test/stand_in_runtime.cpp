// Replaces the runtime's functions that these programs call, through the linker's --wrap. It has one device with 1 MiB.
#include <cuda_runtime_api.h>

#include <cstdio>
#include <cstdlib>
#include <utility>

static cudaError_t last_error = cudaSuccess;

static cudaError_t give(bool succeeds, cudaError_t failure) { return succeeds ? cudaSuccess : last_error = failure; }

extern "C" {

cudaError_t __wrap_cudaGetLastError() { return std::exchange(last_error, cudaSuccess); }
cudaError_t __wrap_cudaPeekAtLastError() { return last_error; }
cudaError_t __wrap_cudaSetDevice(int device) { return give(device == 0, cudaErrorInvalidDevice); }
cudaError_t __wrap_cudaDeviceSynchronize() { return cudaSuccess; }
cudaError_t __wrap_cudaRuntimeGetVersion(int* version) { return give(version, cudaErrorInvalidValue); }

cudaError_t __wrap_cudaGetDevice(int* device) {
  *device = 0;
  return cudaSuccess;
}

cudaError_t __wrap_cudaMalloc(void** memory, std::size_t bytes) {
  *memory = bytes <= 1 << 20 ? std::malloc(bytes) : nullptr;
  return give(*memory, cudaErrorMemoryAllocation);
}

cudaError_t __wrap_cudaMemset(void* memory, int, std::size_t) { return give(memory, cudaErrorInvalidValue); }

cudaError_t __wrap_cudaFree(void* memory) { return give(memory != reinterpret_cast<void*>(16), cudaErrorInvalidValue); }

// Chevrons call this first, and launch only if it gives 0.
unsigned __wrap___cudaPushCallConfiguration(dim3 grid, dim3 block, std::size_t, cudaStream_t) {
  if (give(grid.y <= 65535, cudaErrorInvalidValue) != cudaSuccess) return 1;
  if (give(block.x <= 1024, cudaErrorInvalidConfiguration) == cudaSuccess) std::puts("launched");
  return 1;
}
}
