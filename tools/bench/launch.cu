// Times the host's cost of each way to launch. Prints the GPU, then one line a way: its name, and each round's
// nanoseconds per launch. Every round runs every way, in a new random order, so that drift favours none.
#include <algorithm>
#include <chrono>
#include <cstdio>
#include <cuguard/cuguard.cuh>
#include <functional>
#include <random>
#include <vector>

constexpr int rounds = 600;
constexpr int warm_up_rounds = 20;
constexpr int batch = 400;  // few enough that the launch queue never fills, so the GPU's own pace stays out of it

__global__ void raw_kernel(float* values, std::size_t count) {
  if (threadIdx.x < count) values[threadIdx.x] = 1;
}

__global__ void guarded_kernel(cuguard::span<float> values) { values[threadIdx.x] = 1; }

struct way {
  const char* name;
  std::function<void()> run_batch;
  std::vector<double> nanoseconds;
};

template <class Launch>
static way make_way(const char* name, Launch launch) {
  const auto run_batch = [launch] {
    for (int i = 0; i < batch; ++i) launch();
  };
  return {name, run_batch, {}};
}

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
      make_way("CUGUARD_LAUNCH", [&] { CUGUARD_LAUNCH(raw_kernel<<<1, 32, 0, stream>>>(raw, count)); }),
      make_way("launch_scope around one launch", scoped),
  };

  std::vector<way*> order;
  for (way& each : ways) order.push_back(&each);
  std::mt19937 random(1);
  for (int round = -warm_up_rounds; round < rounds; ++round) {
    std::shuffle(order.begin(), order.end(), random);
    for (way* each : order) {
      const auto start = std::chrono::steady_clock::now();
      each->run_batch();
      const std::chrono::duration<double, std::nano> taken = std::chrono::steady_clock::now() - start;
      CUGUARD_CHECK(cudaGetLastError());
      stream.synchronize();
      if (round >= 0) each->nanoseconds.push_back(taken.count() / batch);
    }
  }

  for (const way& each : ways) {
    std::printf("%s", each.name);
    for (const double nanoseconds : each.nanoseconds) std::printf("\t%.1f", nanoseconds);
    std::printf("\n");
  }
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
