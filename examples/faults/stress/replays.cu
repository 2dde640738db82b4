// Eight threads capture, update and replay at once, under ThreadSanitizer. Any report would be a false one.
#include <atomic>
#include <chrono>
#include <cuguard/graph.hpp>
#include <random>
#include <thread>

#include "guarded_scenario.hpp"

using namespace std::chrono_literals;
using cuguard::block;
using cuguard::grid;

// The sanitizer sees the driver's calls of memcpy, but not the atomics that order them.
extern "C" const char* __tsan_default_suppressions() { return "race:libcuda.so\n"; }

__global__ void add(cuguard::span<long long> total, int amount) { total[0] += amount; }

static void replay_until(std::chrono::steady_clock::time_point end, unsigned seed) {
  std::mt19937 random(seed);
  const cuguard::stream stream(cudaStreamNonBlocking);
  cuguard::device_buffer<long long> total(1);
  cuguard::pinned_buffer<long long> seen(1);
  long long expected = seen[0] = 0;
  total.copy_from_async(seen, stream);
  do {
    const int length = 1 + static_cast<int>(random() % 8);
    cudaGraphNode_t last = nullptr;
    const auto record = [&](int amount) {
      cuguard::capture capture(stream);
      CUGUARD_LAUNCH(add<<<1, 1, 0, stream>>>(total, 0));
      for (int i = 0; i < length; ++i) cuguard::launch(add, {grid(1), block(1), stream}, total, amount);
      if (!last) last = capture.last_node();
      return capture.end();
    };
    cuguard::graph_exec replay(record(1));
    replay.launch(stream);
    replay.update(record(2));
    replay.launch(stream);
    replay.set_kernel(last, add, {grid(1), block(1)}, total, 7);
    replay.launch(stream);
    cuguard::launch(add, {grid(1), block(1), stream}, total, 100);
    expected += 5 * length + 5 + 100;

    // A deadline that has passed reads the whole record while the other threads write it.
    try {
      if (random() % 64 == 0) stream.synchronize(0s);
    } catch (const cuguard::error& failure) {
      EXPECT(failure.kind() == cuguard::error_kind::timeout);
    }
    total.copy_to_async(seen, stream);
    stream.synchronize();
    EXPECT(seen[0] == expected);
  } while (std::chrono::steady_clock::now() < end);
}

static void run_for(std::chrono::seconds length) {
  CUGUARD_CHECK(cudaFree(nullptr));
  const auto end = std::chrono::steady_clock::now() + length;
  std::vector<std::thread> threads;
  for (unsigned seed = 0; seed < 8; ++seed) threads.emplace_back(replay_until, end, seed);
  for (std::thread& each : threads) each.join();
}

int main(int argc, char** argv) {
  return run_guarded(argc, argv, {{"long", [] { run_for(30s); }}, {"short", [] { run_for(1s); }}});
}
