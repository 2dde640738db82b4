// Times each way to launch. Its argument picks a table. Prints the GPU, then what time_rounds prints.
#include <cstdio>
#include <cstring>
#include <cuguard/kernels/kernels.hpp>
#include <memory>
#include <string>

#if __has_include(<cuda/launch>)
#include <cuda/launch>
#define HAS_CCCL_LAUNCH
#endif

#include "crew.hpp"
#include "kernels.cu"
#include "rounds.hpp"

using cuguard::block;
using cuguard::grid;

constexpr int batch = 400;  // few enough that the launch queue never fills, so the GPU's own pace stays out of it

static void settle() {
  CUGUARD_CHECK(cudaGetLastError());
  CUGUARD_CHECK(cudaDeviceSynchronize());
}

// The rows that the tables for an empty kernel share. `wrap` makes a way of a function that takes a stream.
template <class Wrap>
static std::vector<way> empty_ways(Wrap wrap) {
  return {
      wrap("raw chevrons", [](cudaStream_t on) { empty_kernel<<<1, 32, 0, on>>>(); }),
      wrap("raw chevrons again (control)", [](cudaStream_t on) { empty_kernel<<<1, 32, 0, on>>>(); }),
#ifdef HAS_CCCL_LAUNCH
      wrap("CCCL cuda::launch",
           [](cudaStream_t on) {
             cuda::launch(cuda::stream_ref(on), cuda::make_config(cuda::grid_dims(1), cuda::block_dims(32)),
                          empty_kernel);
           }),
#endif
      wrap("cuguard::launch", [](cudaStream_t on) { cuguard::launch(empty_kernel, {grid(1), block(32), on}); }),
  };
}

static std::vector<way> empty_ways_on(cudaStream_t stream) {
  return empty_ways([stream](const char* name, auto use) { return make_way(name, [=] { use(stream); }); });
}

static void empty() {
  cuguard::stream stream;
  time_rounds(empty_ways_on(stream), 300, batch / 2, settle);  // with marks, each launch queues three things
}

static void eight_threads() {
  const std::vector<cuguard::stream> streams(8);
  crew threads(streams.size());
  const auto wrap = [&](const char* name, auto use) {
    const auto run_batch = [&, use](int count) {
      threads.run([&](std::size_t member) {
        for (int i = 0; i < count; ++i) use(streams[member]);
      });
    };
    return way{name, run_batch, {}};
  };
  time_rounds(empty_ways(wrap), 200, batch / 4, settle);
}

static void forms() {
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
      make_way("CUGUARD_LAUNCH_ON", [&] { CUGUARD_LAUNCH_ON(stream, raw_kernel<<<1, 32, 0, stream>>>(raw, count)); }),
      make_way("launch_scope around one launch", scoped),
  };
  time_rounds(ways, 300, batch / 2, settle);
}

// Each ptr is stored where the compiler must keep it.
static void lookup() {
  cuguard::device_buffer<float> buffer(32);
  float* const raw = buffer.data();
  const auto keep = [](cuguard::ptr<float> made) { asm volatile("" : : "m"(made)); };
  time_rounds({make_way("ptr with a count", [&] { keep({raw, buffer.size()}); }),
               make_way("ptr from a bare pointer", [&] { keep(raw); })},
              50, 20'000, settle);
}

// Here the wait is timed too, since marks also hold the GPU up.
static void long_kernel() {
  cuguard::stream stream;
  int kilohertz = 0;
  CUGUARD_CHECK(cudaDeviceGetAttribute(&kilohertz, cudaDevAttrClockRate, 0));
  const long long cycles = kilohertz / 10;
  const auto waiting = [&](const char* name, auto use) {
    const auto run_batch = [&, use](int count) {
      for (int i = 0; i < count; ++i) use();
      stream.synchronize();
    };
    return way{name, run_batch, {}};
  };
  time_rounds({waiting("raw chevrons", [&] { busy_kernel<<<1, 32, 0, stream>>>(cycles); }),
               waiting("raw chevrons again (control)", [&] { busy_kernel<<<1, 32, 0, stream>>>(cycles); }),
               waiting("cuguard::launch", [&] { cuguard::launch(busy_kernel, {grid(1), block(32), stream}, cycles); })},
              40, 100, settle);
}

// The cheapest ways known to leave a trace of each launch, with none of cuguard's own work.
static void blame() {
  cuguard::stream stream;
  cuguard::pinned_buffer<unsigned> word(1);
  unsigned* const mark = word.data();
  const auto marking_every = [&](unsigned period) {
    return [&, period, count = std::make_shared<unsigned>()] {
      empty_kernel<<<1, 32, 0, stream>>>();
      if (++*count % period == 0) (void)cudaMemsetAsync(mark, 1, sizeof *mark, stream);
    };
  };
  time_rounds(
      {make_way("raw chevrons", [&] { empty_kernel<<<1, 32, 0, stream>>>(); }),
       make_way("raw, a mark after each", marking_every(1)), make_way("raw, a mark after every 8th", marking_every(8)),
       make_way("raw, the kernel writes its mark", [&] { marking_kernel<<<1, 32, 0, stream>>>(mark); })},
      300, batch / 2, settle);
}

static long resident_kibibytes() {
  long found = 0;
  std::FILE* const status = std::fopen("/proc/self/status", "r");
  for (char line[256]; std::fgets(line, sizeof line, status);) std::sscanf(line, "VmRSS: %ld", &found);
  std::fclose(status);
  return found;
}

// Never waits, so that the record overflows throughout.
static void memory() {
  cuguard::stream stream;
  for (int launches = 1; launches <= 10'000'000; ++launches) {
    cuguard::launch(empty_kernel, {grid(1), block(32), stream});
    if (launches == 100'000 || launches == 10'000'000) std::printf("%d\t%ld\n", launches, resident_kibibytes());
  }
  stream.synchronize();
}

int main(int, char** argv) {
  cudaDeviceProp device{};
  const cudaError_t status = cudaGetDeviceProperties(&device, 0);
  if (status != cudaSuccess) {
    std::printf("no usable GPU: %s\n", cudaGetErrorName(status));
    return 0;
  }
  std::printf("%s\n", device.name);
  const std::pair<std::string, void (*)()> tables[] = {
      {"empty", empty}, {"eight", eight_threads}, {"forms", forms},  {"long", long_kernel},
      {"blame", blame}, {"lookup", lookup},       {"memory", memory}};
  for (const auto& [name, measure] : tables) {
    if (argv[1] && name == argv[1]) measure();
  }
}
