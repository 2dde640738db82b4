// The shape suits the device, but this kernel cannot have it. The cluster cases need compute capability 9.0.
#include <cuguard/cuguard.cuh>

#include "guarded_scenario.hpp"

using cuguard::block;
using cuguard::cluster;
using cuguard::grid;
using cuguard::shared_bytes;

// Keeps about a hundred values alive at once.
__global__ void heavy(volatile float* data, int rounds) {
  float values[100];
#pragma unroll
  for (int i = 0; i < 100; ++i) values[i] = rounds ? data[i] : 0;
  for (int round = 0; round < rounds; ++round) {
#pragma unroll
    for (int i = 0; i < 100; ++i) values[i] = values[i] * values[(i + 37) % 100] + data[i];
  }
#pragma unroll
  for (int i = 0; i < 100; ++i) {
    if (rounds) data[i] = values[i];
  }
}

__global__ void __launch_bounds__(128) bounded() {}

__global__ void tiled(int* out, unsigned last) {
  __shared__ volatile int fixed[2048];
  extern __shared__ volatile char dynamic[];
  fixed[last % 2048] = 4;
  dynamic[last] = 3;
  *out = fixed[last % 2048] + dynamic[last];
}

__global__ void count_blocks(int* out, int each) { atomicAdd(out, threadIdx.x == 0 ? each : 0); }

__global__ void cluster_size(int* out) {
#if __CUDA_ARCH__ >= 900
  asm("mov.u32 %0, %%cluster_nctarank;" : "=r"(*out));
#else
  *out = 0;
#endif
}

#if !defined(__CUDA_ARCH__) || __CUDA_ARCH__ < 900
#define PAIRS
#else
#define PAIRS __cluster_dims__(2, 1, 1)
#endif
__global__ void PAIRS paired() {}

template <class... Parameters, class... Arguments>
static int result_of(void (*kernel)(int*, Parameters...), const cuguard::launch_config& config, Arguments... more) {
  cuguard::pinned_buffer<int> out(1);
  out[0] = 0;
  cuguard::launch(kernel, config, out.data(), more...);
  CUGUARD_CHECK(cudaDeviceSynchronize());
  return out[0];
}

static int limit_in(const cuguard::error& failure) {
  std::puts(failure.what());
  return std::stoi(failure.fact("limit"));
}

// Each of these then takes the report's remedy, which must work, and must be the most that does.
static void registers() {
  const auto with = [](int threads) {
    cuguard::launch(heavy, {grid(1), block(threads)}, nullptr, 0);  // @registers
  };
  const int most = limit_in(error_from([&] { with(1024); }));
  with(most);
  EXPECT(error_from([&] { with(most + 1); }).fact("resource") == "registers");
}

static void launch_bounds() {
  const auto with = [](int threads) {
    cuguard::launch(bounded, {grid(1), block(threads)});  // @bounds
  };
  with(limit_in(error_from([&] { with(256); })));
}

static void shared_memory() {
  const cuguard::launch_config plain{grid(1), block(1), shared_bytes(45056)};  // @shared
  const cuguard::error first = error_from([&] { result_of(tiled, plain, 0); });
  EXPECT(result_of(tiled, {grid(1), block(1), shared_bytes(limit_in(first))}, 0) == 7);

  const int most = std::stoi(first.fact("opt_in_limit")) - std::stoi(first.fact("static_bytes"));
  const auto opted_in = [](int bytes) {
    const grid one(1);  // @opted_in
    return result_of(tiled, {one, block(1), shared_bytes(bytes), cuguard::shared_opt_in()}, bytes - 1);
  };
  EXPECT(opted_in(most) == 7);
  EXPECT(limit_in(error_from([&] { opted_in(most + 1); })) == most);
  CUGUARD_CHECK(cudaDeviceReset());  // which forgets the opt-in, as another device would not have it
  EXPECT(opted_in(most) == 7);
}

static void cooperative() {
  const auto with = [](int blocks) {
    const grid all(blocks);  // @cooperative
    return result_of(count_blocks, {all, block(256), cuguard::cooperative()}, 1);
  };
  const int most = limit_in(error_from([&] { with(100000); }));
  EXPECT(with(most) == most);
  EXPECT(error_from([&] { with(most + 1); }).status() == cudaErrorCooperativeLaunchTooLarge);
}

static void clusters() {
  const auto with = [](int blocks, int size) {
    return result_of(cluster_size, {grid(blocks), block(32), cluster(size)});  // @cluster
  };
  limit_in(error_from([&] { with(10, 4); }));
  const int most = limit_in(error_from([&] { with(32, 32); }));
  EXPECT(with(12, 4) == 4 && with(most, most) == most);
  EXPECT(error_from([&] { with(4, 0); }).fact("quantity") == "cluster.x");
  limit_in(error_from([] { cuguard::launch(paired, {grid(3), block(32)}); }));  // @paired
}

static void narrowed() {
  const long long count = 1ll << 32;
  result_of(count_blocks, {grid(1), block(1)}, count);  // @narrowed
}

static void healthy() {
  cudaLaunchAttribute priority{}, pairs{};
  priority.id = cudaLaunchAttributePriority;
  pairs.id = cudaLaunchAttributeClusterDimension;
  pairs.val.clusterDim = {2, 1, 1};
  EXPECT(result_of(cluster_size, {grid(4), block(1), priority, pairs}) == 2);
  EXPECT(result_of(count_blocks, {cuguard::over(257), cluster(4)}, 1) == 4);
  EXPECT(result_of(count_blocks, {grid(1), block(1)}, 2147483647ll) == 2147483647);
  EXPECT(result_of(tiled, {grid(1), block(1), shared_bytes(65536), cuguard::shared_opt_in()}, 65535) == 7);
  cuguard::launch(heavy, {grid(1), block(128)}, nullptr, 0);
  cuguard::launch(bounded, {grid(1), block(128)});
  cuguard::launch(paired, {grid(4), block(32)});
  CUGUARD_CHECK(cudaDeviceSynchronize());
}

int main(int argc, char** argv) {
  return run_guarded(argc, argv,
                     {{"registers", registers},
                      {"launch-bounds", launch_bounds},
                      {"shared-memory", shared_memory},
                      {"cooperative", cooperative},
                      {"clusters", clusters},
                      {"narrowed", narrowed},
                      {"healthy", healthy}});
}
