// plain_unit.cu, written with cuguard.
#include <cuguard/cuguard.cuh>

__global__ void scale(cuguard::span<float> values) {
  const size_t i = size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (i < values.size()) values[i + 1] *= 2;  // an index that the compiler cannot prove good, so the guard stays in
}

void run(float* host, size_t count) {
  cuguard::stream stream;
  cuguard::device_buffer<float> values(count);
  values.copy_from_async(cuguard::span<float>(host, count), stream);
  cuguard::launch(scale, {cuguard::over(count), stream}, values);
  stream.synchronize();
}
