// Times the host's cost of each way to launch. Prints the GPU, then what time_rounds prints.
#include <cstdio>
#include <cuguard/kernels/kernels.hpp>

#include "kernels.cu"
#include "rounds.hpp"

constexpr int batch = 400;  // few enough that the launch queue never fills, so the GPU's own pace stays out of it

static void measure() {
  using cuguard::block;
  using cuguard::grid;
  cuguard::stream stream;
  cuguard::device_buffer<float> buffer(32);
  float* const raw = buffer.data();
  const std::size_t count = buffer.size();

  const auto scoped = [&] {
    cuguard::launch_scope scope(stream);
    raw_kernel<<<1, 32, 0, stream>>>(raw, count);
  };
  const auto checked_by_hand = [&] {
    CUGUARD_CHECK(cudaGetLastError());
    raw_kernel<<<1, 32, 0, stream>>>(raw, count);
    CUGUARD_CHECK(cudaGetLastError());
  };
  std::vector<way> ways = {
      make_way("raw chevrons", [&] { raw_kernel<<<1, 32, 0, stream>>>(raw, count); }),
      make_way("raw chevrons again (control)", [&] { raw_kernel<<<1, 32, 0, stream>>>(raw, count); }),
      make_way("raw chevrons, guarded kernel", [&] { guarded_kernel<<<1, 32, 0, stream>>>(buffer); }),
      make_way("raw chevrons, 2 cudaGetLastError", checked_by_hand),
      make_way("cuguard::launch, same kernel",
               [&] { cuguard::launch(raw_kernel, {grid(1), block(32), stream}, raw, count); }),
      make_way("cuguard::launch, guarded kernel",
               [&] { cuguard::launch(guarded_kernel, {grid(1), block(32), stream}, buffer); }),
      make_way("generated launcher, same kernel",
               [&] { cuguard::kernels::raw_kernel({grid(1), block(32), stream}, raw, count); }),
      make_way("CUGUARD_LAUNCH", [&] { CUGUARD_LAUNCH(raw_kernel<<<1, 32, 0, stream>>>(raw, count)); }),
      make_way("launch_scope around one launch", scoped),
  };

  time_rounds(ways, batch, [&] {
    CUGUARD_CHECK(cudaGetLastError());
    stream.synchronize();
  });
}

int main() {
  cudaDeviceProp device{};
  const cudaError_t status = cudaGetDeviceProperties(&device, 0);
  if (status != cudaSuccess) {
    std::printf("no usable GPU: %s\n", cudaGetErrorName(status));
    return 0;
  }
  std::printf("%s\n", device.name);
  measure();
}
