// The compile time of check.hpp. Without USE_CUGUARD this is the baseline, which checks by hand.
#include <cuda_runtime.h>

#include <stdexcept>

#ifdef USE_CUGUARD
#include <cuguard/check.hpp>
#define CHECK CUGUARD_CHECK
#else
#define CHECK(call) \
  if (const cudaError_t status = (call)) throw std::runtime_error(cudaGetErrorString(status))
#endif

void clear(void* memory, size_t bytes, cudaStream_t stream) {
  CHECK(cudaSetDevice(0));
  CHECK(cudaMemsetAsync(memory, 0, bytes, stream));
  CHECK(cudaStreamSynchronize(stream));
}
