// cuguard's buffers with CCCL's launches, and CCCL's buffers with cuguard's. It needs the CCCL of CUDA 13.2 or later.
#include <cuda/algorithm>
#include <cuda/buffer>
#include <cuda/devices>
#include <cuda/launch>
#include <cuda/memory_pool>
#include <cuda/stream>
#include <cuguard/cuguard.cuh>
#include <vector>

#include "device_time.cuh"
#include "guarded_scenario.hpp"

using cuguard::span;

static_assert(std::is_convertible_v<cuda::device_buffer<int>&, span<int>>);
static_assert(std::is_convertible_v<const cuda::device_buffer<int>&, span<const int>>);
static_assert(!std::is_convertible_v<const cuda::device_buffer<int>&, span<int>>);
static_assert(!std::is_convertible_v<cuda::device_buffer<int>, span<const int>>, "the view would outlive a temporary");
static_assert(!std::is_convertible_v<cuda::host_buffer<int>&, span<int>>, "a kernel may not reach its memory");

// It is slow, so that a copy which did not wait for it would see the old value.
__global__ void add(span<const int> from, span<int> to, int at) { spin_for(50'000), to[at] += from[0]; }
__global__ void set_corner(cuguard::span2d<int> matrix, cuda::std::span<int> other) { matrix(1, 1) = other[0]; }

struct increment {
  template <class T>
  __device__ void operator()(span<T> values) const {
    ++values[0];
  }
};

static auto once() { return cuda::make_config(cuda::grid_dims(1), cuda::block_dims(1)); }

static std::vector<int> elements_of(const cuguard::device_buffer<int>& buffer) {
  std::vector<int> host(buffer.size());
  buffer.copy_to(host);
  return host;
}

// A cuda::stream is not ordered with the default stream, on which the copies run.
static void healthy() {
  const cuda::stream stream(cuda::devices[0]);
  const auto pool = cuda::device_default_memory_pool(cuda::devices[0]);
  cuguard::device_buffer<int> ours(4, stream, pool);
  cuguard::pinned_buffer<int> step(1);
  step[0] = 5;
  cuda::fill_bytes(stream, ours, 0);
  cuda::launch(stream, once(), add, std::as_const(step), ours, 1);
  EXPECT(elements_of(ours) == std::vector<int>{0, 5, 0, 0});
  cuda::launch(stream, once(), add, step.view(), ours.view().subspan(2), 0);
  EXPECT(elements_of(ours) == std::vector<int>{0, 5, 5, 0});
  cuda::launch(stream, once(), set_corner, cuguard::span2d<int>(ours, 2, 2), step);
  cuda::launch(stream, once(), increment{}, ours);
  EXPECT(elements_of(ours) == std::vector<int>{1, 5, 5, 5});

  cuda::device_buffer<int> theirs(stream, pool, 4, cuda::no_init);
  ours.copy_to(theirs);
  cuguard::launch(add, {cuguard::grid(1), cuguard::block(1), stream}, step, theirs, 0);
  cuguard::synchronize(stream);
  cuda::launch(stream, once(), add, step, theirs, 3);
  ours.copy_from(theirs);
  EXPECT(elements_of(ours) == std::vector<int>{6, 5, 5, 10});
  cuda::copy_bytes(stream, step, ours.view().subspan(0, 1));
  ours.copy_to_async(theirs, cuda::stream_ref(stream));
  EXPECT(elements_of(ours)[0] == 5);
}

static void overrun() {
  const cuguard::stream stream;
  cuguard::device_buffer<int> bias(1), weights(4, "weights");
  cuda::launch(cuda::stream_ref(stream), once(), add, bias, weights, 4);
  stream.synchronize();
}

int main(int argc, char** argv) { return run_guarded(argc, argv, {{"healthy", healthy}, {"overrun", overrun}}); }
