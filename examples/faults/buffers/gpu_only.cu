// What only a GPU can show of buffers: the order of their work, captures, chevrons and half precision.
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <chrono>
#include <cuguard/graph.hpp>
#include <thread>
#include <vector>

#include "device_time.cuh"
#include "guarded_scenario.hpp"

using cuguard::device_buffer;
using cuguard::pinned_buffer;
using cuguard::span;
using skipping = span<int, cuguard::guard_mode::skip>;

struct wrapped {
  skipping view;
};

__global__ void pause_for(int microseconds, const volatile int* release) { spin_for(microseconds, release); }
__global__ void count_through(span<int> scratch, span<int> count) { scratch[0] = count[0], count[0] = scratch[0] + 1; }
__global__ void past_end(skipping view) { view[view.size()] = 1; }
__global__ void past_wrapped(wrapped argument) { argument.view[argument.view.size()] = 1; }

template <class T>
__global__ void twice(span<T> values) {
  values[threadIdx.x] = 2 * static_cast<float>(values[threadIdx.x]);
}

static cuguard::launch_config on(cudaStream_t stream) { return {cuguard::grid(1), cuguard::block(1), stream}; }

// The bytes that are in use in the default pool, after a wait that runs no deferred release.
static unsigned long long bytes_in_use() {
  cudaMemPool_t pool = nullptr;
  unsigned long long bytes = 0;
  CUGUARD_CHECK(cudaDeviceSynchronize());
  CUGUARD_CHECK(cudaDeviceGetDefaultMemPool(&pool, 0));
  CUGUARD_CHECK(cudaMemPoolGetAttribute(pool, cudaMemPoolAttrUsedMemCurrent, &bytes));
  return bytes;
}

// Had a buffer waited, the kernel would have ended. After a missed deadline, the free is still queued at once.
static void never_waits() {
  const cuguard::stream stream(cudaStreamNonBlocking);
  pinned_buffer<int> release(1);
  const device_buffer<int> fills_the_pool(1, stream);
  const unsigned long long before = bytes_in_use();
  EXPECT(before > 0);
  release[0] = 0;
  cuguard::launch(pause_for, on(stream), 4'000'000, release.data());
  EXPECT(device_buffer<int>(1000, stream).size() == 1000 && !stream.ready());
  EXPECT(error_from([&] {
           const device_buffer<int> unwound(1000, stream);
           stream.synchronize(std::chrono::milliseconds(10));
         }).kind() == cuguard::error_kind::timeout);
  EXPECT(!stream.ready());
  release[0] = 1;
  EXPECT(bytes_in_use() == before);
}

// The kernel does not use the buffer, so only the allocation behind it can make the copy wait.
static void copy_follows() {
  const cuguard::stream stream(cudaStreamNonBlocking);
  const device_buffer<int> fills_the_pool(1, stream);
  stream.synchronize();
  cuguard::launch(pause_for, on(stream), 300'000, nullptr);
  device_buffer<int> values(4, stream);
  EXPECT(!stream.ready());
  values.copy_from(std::vector<int>(4));
  EXPECT(stream.ready());
}

static void other_thread() {
  device_buffer<int> values(1, cudaStreamPerThread);
  cuguard::launch(pause_for, on(cudaStreamPerThread), 300'000, nullptr);
  std::thread([&] { values = {}; }).join();
  EXPECT(cudaStreamQuery(cudaStreamPerThread) == cudaSuccess && bytes_in_use() == 0);
}

static void captures() {
  const cuguard::stream stream(cudaStreamNonBlocking);
  pinned_buffer<int> count(1);
  count[0] = 0;
  device_buffer<int> earlier(1, stream);

  // The graph allocates and frees `scratch` on each replay. `earlier` is freed at once, and is no part of it.
  cuguard::capture capture(stream);
  earlier = {};
  {
    device_buffer<int> scratch(1, stream);
    cuguard::launch(count_through, on(stream), scratch, count);
  }
  const cuguard::graph_exec replay(capture.end());
  for (int i = 0; i < 3; ++i) replay.launch(stream);
  EXPECT(bytes_in_use() == 0 && count[0] == 3);

  // A buffer that outlives its capture holds what the replay allocated.
  cuguard::capture second(stream);
  device_buffer<int> result(1, stream);
  cuguard::launch(count_through, on(stream), result, count);
  const cuguard::graph_exec again(second.end());
  again.launch(stream);
  int kept[1] = {};
  result.copy_to(kept);
  result = {};
  EXPECT(kept[0] == 3 && count[0] == 4);
}

// The buffer's destructor adds no report to that of the call which invalidated the capture.
static void invalid_capture() {
  const cuguard::stream stream;
  const cuguard::error failure = error_from([&] {
    cuguard::capture capture(stream);
    const device_buffer<int> scratch(1, stream);
    CUGUARD_CHECK(cudaStreamSynchronize(stream));
  });
  EXPECT(std::strstr(failure.what(), "cudaErrorStreamCaptureUnsupported"));
  stream.synchronize();
}

static void names_elsewhere() {
  const cuguard::stream stream;
  device_buffer<int> values(4, "values");
  const auto expect_name = [&](bool is_confirmed) {
    const cuguard::error failure = error_from([] { CUGUARD_CHECK(cudaDeviceSynchronize()); });
    EXPECT(failure.fact("buffer") == "values" && !std::strstr(failure.what(), "passed "));
    EXPECT(!std::strstr(failure.what(), "(confirmed)") == !is_confirmed);
  };
  CUGUARD_LAUNCH(past_end<<<1, 1>>>(values));
  expect_name(true);
  past_end<<<1, 1>>>(values);
  expect_name(false);
  cuguard::launch(past_wrapped, on(stream), wrapped{values});
  expect_name(false);
}

template <class T>
static void expect_doubled() {
  const cuguard::stream stream;
  cuguard::managed_buffer<T> managed(2);
  pinned_buffer<T> pinned(2);
  device_buffer<T> device(2, stream);
  managed[0] = 1.5f, managed[1] = -4.0f;
  device.copy_from(managed);
  cuguard::launch(twice<T>, {cuguard::grid(1), cuguard::block(2), stream}, device);
  device.copy_to(pinned);
  EXPECT(static_cast<float>(pinned[0]) == 3 && static_cast<float>(pinned[1]) == -8);
}

int main(int argc, char** argv) {
  return run_guarded(argc, argv,
                     {{"never-waits", never_waits},
                      {"copy-follows", copy_follows},
                      {"other-thread", other_thread},
                      {"captures", captures},
                      {"invalid-capture", invalid_capture},
                      {"names-elsewhere", names_elsewhere},
                      {"halves", [] { expect_doubled<__half>(), expect_doubled<__nv_bfloat16>(); }}});
}
