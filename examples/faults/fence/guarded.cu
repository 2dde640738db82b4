// Kernels that know nothing of cuguard run past the end of its buffers.
#include <cstdint>
#include <cuguard/cuguard.cuh>
#include <vector>

#include "device_time.cuh"
#include "guarded_scenario.hpp"

using cuguard::device_buffer;

__global__ void fill(float* values, int count) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < count) values[i] = 7;
}

__global__ void peek(const float* value, float* result) { *result = *value; }

// Four at a time, and then the rest.
__global__ void fill_vectorised(float* values, int count) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < count / 4) reinterpret_cast<float4*>(values)[i] = {7, 7, 7, 7};
  if (i < count % 4) values[count / 4 * 4 + i] = 7;
}

__global__ void fill_late(float* values) {
  spin_for(50'000);
  *values = 7;
}

template <class Buffer = device_buffer<float>>
static void run(void (*kernel)(float*, int), int size, int beyond) {
  Buffer values(size), neighbour(size);
  cuguard::launch(fill, {cuguard::over(size)}, neighbour.data(), size);
  cuguard::synchronize(nullptr);
  cuguard::launch(kernel, {cuguard::over(size + beyond)}, values.data(), size + beyond);  // @launch
  std::vector<float> result(size);
  values.copy_to(result);  // @wait
  EXPECT(result == std::vector<float>(size, 7));
}

static void read_at(int index) {
  device_buffer<float> values(1001), result(1);
  cuguard::launch(peek, {cuguard::grid(1), cuguard::block(1)}, values.data() + index, result.data());
  cuguard::synchronize(nullptr);
}

// As cudaFree does, freeing waits for the kernel, and gives the memory back.
static void lifetimes() {
  for (int i = 0; i < 2; ++i) {
    const cuguard::stream stream(cudaStreamNonBlocking);
    device_buffer<float> on_device(1);
    cuguard::pinned_buffer<float> on_host(1);
    cuguard::launch(fill_late, {cuguard::over(1), stream}, i == 0 ? on_device.data() : on_host.data());
    if (i == 0) on_device = {};
  }
  CUGUARD_CHECK(cudaDeviceSynchronize());
  std::size_t free_bytes = 0, total_bytes = 0;
  CUGUARD_CHECK(cudaMemGetInfo(&free_bytes, &total_bytes));
  for (int i = 0; i < 24; ++i) EXPECT(device_buffer<char>(free_bytes / 16).data() != nullptr);
  EXPECT(error_from([&] { device_buffer<char>{2 * total_bytes}; }).kind() == cuguard::error_kind::out_of_memory);
  static device_buffer<float> freed_at_exit(1);
}

static void healthy(bool is_vectorised) {
  for (const int size : {1, 3, 4, 1001, 1 << 19, (1 << 19) + 1}) {
    run(is_vectorised ? fill_vectorised : fill, size, 0);
    run<cuguard::pinned_buffer<float>>(is_vectorised ? fill_vectorised : fill, size, 0);
  }
  struct alignas(64) line {
    char bytes[64];
  };
  EXPECT(reinterpret_cast<std::uintptr_t>(device_buffer<line>(3).data()) % 64 == 0);
  lifetimes();
}

int main(int argc, char** argv) {
  return run_guarded(argc, argv,
                     {{"one-past", [] { run(fill, 1001, 1); }},
                      {"one-past-whole-vectors", [] { run(fill, 1000, 1); }},
                      {"four-past", [] { run(fill, 1001, 4); }},
                      {"pinned", [] { run<cuguard::pinned_buffer<float>>(fill, 1001, 1); }},
                      {"read", [] { read_at(1001); }},
                      {"read-before", [] { read_at(-1); }},
                      {"vectorised", [] { run(fill_vectorised, 1001, 0); }},
                      {"healthy", [] { healthy(false); }},
                      {"healthy-vectorised", [] { healthy(true); }}});
}
