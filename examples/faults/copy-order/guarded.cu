// A buffer's waiting copy must come after the work that uses the buffer, on whichever stream that is.
#include <cuguard/graph.hpp>
#include <vector>

#include "device_time.cuh"
#include "guarded_scenario.hpp"

using cuguard::device_buffer;
using cuguard::span;

constexpr int delay = 50'000;  // microseconds

struct wrapped {
  int* target;
};

__global__ void write_view(span<int> target) { spin_for(delay), target[0] = 42; }
__global__ void write_pointer(int* target) { spin_for(delay), *target = 42; }
__global__ void write_wrapped(wrapped argument) { spin_for(delay), *argument.target = 42; }
__global__ void read_view(span<const int> source, span<int> target) { spin_for(delay), target[0] = source[0]; }
__global__ void pause_for(int microseconds, const volatile int* release) { spin_for(microseconds, release); }

static cuguard::launch_config on(cudaStream_t stream) { return {cuguard::grid(1), cuguard::block(1), stream}; }

static int last_of(const device_buffer<int>& values) {
  std::vector<int> host(values.size());
  values.copy_to(host);
  return host.back();
}

static void writers(unsigned flags) {
  const cuguard::stream stream(flags);
  device_buffer<int> values(2), other(1);
  cuguard::pinned_buffer<int> answer(2);
  answer[0] = answer[1] = 42;
  const span<int> last = values.view().subspan(1);
  // The second round has every kernel loaded, so that no launch waits by itself.
  const auto follows = [&](auto queue) {
    for (int round = 0; round < 2; ++round) {
      values.copy_from(std::vector<int>(2));
      queue();
      EXPECT(last_of(values) == 42);
    }
  };
  follows([&] { cuguard::launch(write_view, on(stream), last); });
  follows([&] { cuguard::launch(write_pointer, on(stream), last.data()); });
  follows([&] { cuguard::launch(write_wrapped, on(stream), {last.data()}); });
  follows([&] { CUGUARD_LAUNCH(write_pointer<<<1, 1, 0, stream>>>(last.data())); });
  follows([&] { CUGUARD_LAUNCH_ON(stream, write_pointer<<<1, 1, 0, stream>>>(last.data())); });
  follows([&] {
    const cuguard::stream gone(flags);
    cuguard::launch(write_view, on(gone), last);
  });
  follows([&] {
    pause_for<<<1, 1, 0, stream>>>(delay, nullptr);
    values.copy_from_async(answer, stream);
  });
  cuguard::capture capture(stream);
  cuguard::launch(write_view, on(stream), last);
  const cuguard::graph_exec replay(capture.end());
  follows([&] { replay.launch(stream); });

  // The buffer may be the other side of the copy, or be read by the kernel.
  values.copy_from(std::vector<int>(2));
  cuguard::launch(write_view, on(stream), last);
  other.copy_from(last);
  EXPECT(last_of(other) == 42);
  cuguard::launch(read_view, on(stream), last, other);
  values.copy_from(std::vector<int>(2, 7));
  EXPECT(last_of(other) == 42);
}

// The writer's entry is overwritten while it runs.
static void crowded_out() {
  const cuguard::stream stream(cudaStreamNonBlocking), busy(cudaStreamNonBlocking);
  device_buffer<int> values(1);
  values.copy_from(std::vector<int>{0});
  cuguard::launch(write_view, on(stream), values);  // loads the kernel
  stream.synchronize();
  values.copy_from(std::vector<int>{0});
  cuguard::launch(pause_for, on(stream), 500'000, nullptr);
  cuguard::launch(write_view, on(stream), values);
  for (int i = 0; i < 5000; ++i) cuguard::launch(pause_for, on(busy), 0, nullptr);
  EXPECT(last_of(values) == 42);
}

// Had the copies waited for the kernel, the stream would be ready.
static void unrelated() {
  const cuguard::stream stream(cudaStreamNonBlocking);
  cuguard::pinned_buffer<int> release(1);
  device_buffer<int> values(1);
  release[0] = 0;
  cuguard::launch(pause_for, on(stream), 4'000'000, release.data());
  values.copy_from(std::vector<int>{5});
  EXPECT(last_of(values) == 5 && !stream.ready());
  release[0] = 1;
  stream.synchronize();
}

int main(int argc, char** argv) {
  return run_guarded(argc, argv,
                     {{"non-blocking", [] { writers(cudaStreamNonBlocking); }},
                      {"blocking", [] { writers(cudaStreamDefault); }},
                      {"crowded-out", crowded_out},
                      {"unrelated", unrelated}});
}
