// The launch's shape is beyond a limit, so the kernel never runs.
#include <cuguard/cuguard.cuh>
#include <functional>

#include "guarded_scenario.hpp"

using cuguard::block;
using cuguard::grid;

__global__ void count_threads(unsigned* count) { atomicAdd(count, 1u); }
__global__ void __launch_bounds__(128) narrow_kernel() {}

static unsigned threads_run(const cuguard::launch_config& config) {
  cuguard::pinned_buffer<unsigned> count(1);
  count[0] = 0;
  cuguard::launch(count_threads, config, count.data());
  CUGUARD_CHECK(cudaDeviceSynchronize());
  return count[0];
}

static void axis() {
  threads_run({grid(4), block(2048)});  // @axis
}

static void volume() {
  threads_run({grid(4, 2), block(32, 33)});  // @volume
}

static void chevrons() {
  CUGUARD_LAUNCH(count_threads<<<4, 2048>>>(nullptr));  // @chevrons
}

static void wrong_function() {
  cuguard::launch(axis, {grid(1), block(1)});  // @host_function
}

static void unchecked(int threads) {
  cuguard::stream stream;
  cuguard::event done;
  cuguard::device_buffer<unsigned> count(1);
  unsigned result[1];
  const auto launch = [&] { count_threads<<<1, threads, 0, stream>>>(count.data()); };
  const auto waits = {std::function<void()>([&] { stream.synchronize(); }),
                      std::function<void()>([&] { done.synchronize(); }),
                      std::function<void()>([&] { count.copy_to(result); })};
  for (const auto& wait : waits) {
    launch();
    done.record(stream);
    if (threads <= 1024) {
      wait();
    } else {
      EXPECT(error_from(wait).kind() == cuguard::error_kind::pending_error);
    }
  }
}

// Prints only the line with the cause. Each refusal must also leave nothing pending for the next.
template <class Launch>
static void print_cause(Launch launch) {
  const cuguard::error failure = error_from(launch);
  EXPECT(failure.kind() == cuguard::error_kind::refused_launch);
  std::printf("%s = %s, limit %s\n", failure.fact("quantity").c_str(), failure.fact("value").c_str(),
              failure.fact("limit").c_str());
}

static void other_limits() {
  threads_run({grid(1), block(1)});  // a launch that repeats takes another path
  const long long wraps_to_one = (1ll << 32) + 1;
  for (const cuguard::launch_config& config : std::initializer_list<cuguard::launch_config>{
           {grid(1), block(1, 1025)},
           {grid(1), block(1, 1, 65)},
           {grid(1), block(wraps_to_one)},
           {cuguard::over(8), block(0)},
           {grid(0), block(1)},
           {grid(-1), block(1)},
           {grid(wraps_to_one), block(1)},
           {grid(1, 70000), block(1)},
           {cuguard::over(-5)},
           {cuguard::over(64), block(16, 16)},
           {cuguard::over(1), cuguard::shared_bytes(65536)},
       }) {
    print_cause([&] { threads_run(config); });
  }
  print_cause([] { cuguard::launch(narrow_kernel, {cuguard::over(1000)}); });
}

static void healthy() {
  EXPECT(threads_run({grid(4), block(1024)}) == 4096);
  EXPECT(threads_run({grid(dim3(4, 2)), block(dim3(32, 32))}) == 8192);
  EXPECT(threads_run({grid(1), block(1, 1, 64), cuguard::shared_bytes(49152)}) == 64);
  EXPECT(threads_run({cuguard::over(257)}) == 512);
  EXPECT(threads_run({cuguard::over(64), block(32)}) == 64);
  EXPECT(threads_run({cuguard::over(0)}) == 0);
  unchecked(1024);
}

int main(int argc, char** argv) {
  return run_guarded(argc, argv,
                     {{"axis", axis},
                      {"volume", volume},
                      {"chevrons", chevrons},
                      {"host-function", wrong_function},
                      {"unchecked", [] { unchecked(2048); }},
                      {"other-limits", other_limits},
                      {"healthy", healthy}});
}
