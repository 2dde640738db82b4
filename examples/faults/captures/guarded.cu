// Ways to spoil a capture, and things that must not.
#include <cuguard/graph.hpp>
#include <functional>
#include <thread>

#include "fault_kernels.cuh"
#include "guarded_scenario.hpp"

using cuguard::block;
using cuguard::grid;

constexpr auto global = cudaStreamCaptureModeGlobal;
constexpr auto thread_only = cudaStreamCaptureModeThreadLocal;

// Captures two stores with `between` in the middle, and checks that the graph makes both.
static void capture_around(cudaStreamCaptureMode mode, const std::function<void(cudaStream_t)>& between) {
  cuguard::stream stream;
  cuguard::pinned_buffer<int> out(2);
  out[0] = out[1] = 0;
  cuguard::capture capture(stream, mode);  // @capture
  cuguard::launch(store, {grid(1), block(1), stream}, &out[0], 1);
  between(stream);
  store<<<1, 1, 0, stream>>>(&out[1], 2);
  const cuguard::graph graph = capture.end();  // @end
  EXPECT(out[0] == 0);
  cuguard::graph_exec(graph).launch(stream);
  stream.synchronize();
  EXPECT(out[0] == 1 && out[1] == 2);
}

static void printing(const std::function<void()>& body) {
  try {
    body();
  } catch (const cuguard::error& failure) {
    std::puts(failure.what());
  }
}

static void beside(cudaStreamCaptureMode mode, void (*body)()) {
  capture_around(mode, [=](cudaStream_t) { std::thread(printing, body).join(); });
}

static void allocate() {
  const cuguard::device_buffer<char> scratch(64);  // @allocate
}

static void wait_for_device() {
  CUGUARD_CHECK(cudaDeviceSynchronize());  // @device_wait
}

static void at_next_launch(cudaStream_t stream) {
  std::thread(printing, wait_for_device).join();
  cuguard::launch(dawdle, {grid(1), block(1), stream}, nullptr, 0);  // @next_launch
}

static void on_legacy_stream(cudaStream_t) {
  printing([] { cuguard::launch(dawdle, {grid(1), block(1)}, nullptr, 0); });  // @legacy
}

static void unrecorded_legacy(cudaStream_t stream) {
  dawdle<<<1, 1>>>(nullptr, 0);
  cuguard::launch(dawdle, {grid(1), block(1), stream}, nullptr, 0);  // @after_legacy
}

static void refused(cudaStream_t stream) {
  (void)cuguard::try_launch(dawdle, {grid(1), block(2048), stream}, nullptr, 0);  // @refused
}

static void elsewhere(bool is_joined) {
  const cuguard::stream other;
  cuguard::event fork, join;
  capture_around(thread_only, [&](cudaStream_t stream) {
    if (is_joined) fork.record(stream);
    if (is_joined) other.wait(fork);
    for (int i = 0; i < 2; ++i) {
      cuguard::launch(dawdle, {grid(1), block(1), other}, nullptr, 0);  // @elsewhere
    }
    if (is_joined) join.record(other);
    if (is_joined) CUGUARD_CHECK(cudaStreamWaitEvent(stream, join));
  });
}

static void abandoned() {
  cuguard::stream stream;
  cuguard::pinned_buffer<int> out(1);
  for (const bool is_invalid : {false, true}) {
    out[0] = 0;
    try {
      const cuguard::capture capture(stream);
      cuguard::launch(store, {grid(1), block(1), stream}, &out[0], 1);
      if (is_invalid) allocate();
      throw std::runtime_error("the program's own");
    } catch (const std::runtime_error&) {
    }
    stream.synchronize();
    EXPECT(out[0] == 0);
    cuguard::launch(store, {grid(1), block(1), stream}, &out[0], 2);
    stream.synchronize();
    EXPECT(out[0] == 2);
  }
}

static void never_ended() {
  const cuguard::stream stream;
  const cuguard::capture capture(stream);  // @never_ended
}

__global__ void poke(cuguard::span<int> values) { values[0] += 1; }

// Every form of launch, and a failure that is only reported. None waits or allocates in the program's name.
static void use_everything(cudaStream_t s, int* memory) {
  cuguard::launch(poke, {grid(1), block(1), s, cuguard::shared_bytes(50000), cuguard::shared_opt_in()}, {memory, 1});
  cuguard::launch(poke, {grid(1), block(1), s}, {memory, 1});
  CUGUARD_LAUNCH(poke<<<1, 1, 0, s>>>({memory, 1}));
  CUGUARD_LAUNCH_ON(s, poke<<<1, 1, 0, s>>>({memory, 1}));
  EXPECT(!cuguard::try_launch(poke, {grid(-1), block(1), s}, {memory, 1}));
  cuguard::launch_scope scope(s);
  poke<<<1, 1, 0, s>>>({memory, 1});
}

// Plain CUDA sets the scene, so that cuguard's first use really is inside or beside the capture.
static void first_use(bool is_inside) {
  cudaStream_t captured, other;
  int* memory;
  cudaGraph_t graph;
  cudaGraphExec_t replay;
  EXPECT(!cudaStreamCreate(&captured) && !cudaStreamCreate(&other) && !cudaMallocHost(&memory, sizeof(int)));
  *memory = 0;
  EXPECT(!cudaStreamBeginCapture(captured, global));
  if (is_inside) use_everything(captured, memory);
  if (!is_inside) std::thread(use_everything, other, memory).join();
  EXPECT(!cudaStreamEndCapture(captured, &graph) && !cudaGraphInstantiateWithFlags(&replay, graph, 0));
  EXPECT(!cudaGraphLaunch(replay, captured) && !cudaDeviceSynchronize() && *memory == 5);
}

static void healthy() {
  beside(thread_only, allocate);
  elsewhere(true);
  cuguard::pinned_buffer<int> count(1);
  count[0] = 0;
  capture_around(global, [&](cudaStream_t stream) { use_everything(stream, count.data()); });
  EXPECT(count[0] == 5);
}

int main(int argc, char** argv) {
  return run_guarded(argc, argv,
                     {{"allocation", [] { beside(global, allocate); }},
                      {"device-wait", [] { capture_around(thread_only, at_next_launch); }},
                      {"unrecorded", [] { beside(thread_only, [] { (void)cudaDeviceSynchronize(); }); }},
                      {"legacy", [] { capture_around(thread_only, on_legacy_stream); }},
                      {"unrecorded-legacy", [] { capture_around(thread_only, unrecorded_legacy); }},
                      {"refused", [] { capture_around(thread_only, refused); }},
                      {"elsewhere", [] { elsewhere(false); }},
                      {"abandoned", abandoned},
                      {"never-ended", never_ended},
                      {"first-inside", [] { first_use(true); }},
                      {"first-beside", [] { first_use(false); }},
                      {"healthy", healthy}});
}
