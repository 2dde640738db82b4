// One raw-pointer launch among many faults, and nothing waits in between.
#include <cuguard/api/runtime.hpp>
#include <cuguard/graph.hpp>
#include <thread>

#include "fault_kernels.cuh"
#include "guarded_scenario.hpp"

using cuguard::block;
using cuguard::grid;

static bool is_healthy = false;

// Never destroyed, so that the reports are all that is printed.
static const cuguard::stream& new_stream() { return *new cuguard::stream(cudaStreamNonBlocking); }

static int* target(bool is_bad) {
  static int* const fine = (new cuguard::device_buffer<int>(1))->data();
  return is_bad && !is_healthy ? wild : fine;
}

// Keeps the GPU behind, so that everything is queued before the fault.
static void hold_up(cudaStream_t stream, unsigned milliseconds = 300) {
  target(false);
  load_fault_kernels();
  dawdle<<<1, 1, 0, stream>>>(nullptr, milliseconds);
}

static void queue(cudaStream_t stream, int count, int bad) {
  for (int i = 1; i <= count; ++i) {
    cuguard::launch(store, {grid(1), block(1), stream}, target(i == bad), i);  // @store
  }
}

static void wait(cudaStream_t stream) {
  cuguard::synchronize(stream);  // @wait
}

static void one_stream() {
  const auto& stream = new_stream();
  hold_up(stream);
  queue(stream, 100, 37);
  wait(stream);
}

static void two_threads() {
  const auto &first = new_stream(), &second = new_stream();
  hold_up(first);
  std::thread([&] {
    cuguard::launch(dawdle, {grid(1), block(1), second}, nullptr, 1000);  // @innocent
  }).join();
  queue(first, 100, 37);
  wait(first);
}

static void graph() {
  const auto& stream = new_stream();
  target(false);
  cuguard::capture capture(stream);
  queue(stream, 10, 7);
  const cuguard::graph_exec replay(capture.end());
  replay.launch(stream);  // @replay
  wait(stream);
}

static void raw_graph() {
  const auto& stream = new_stream();
  target(false);
  CUGUARD_CHECK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  queue(stream, 10, 7);
  cudaGraph_t captured;
  cudaGraphExec_t replay;
  CUGUARD_CHECK(cudaStreamEndCapture(stream, &captured));
  CUGUARD_CHECK(cudaGraphInstantiateWithFlags(&replay, captured, 0));
  CUGUARD_CHECK(cudaGraphLaunch(replay, stream));
  wait(stream);
}

static void unrecorded(bool on_same_stream) {
  const auto &stream = new_stream(), &other = new_stream();
  hold_up(stream, 0);
  cuguard::launch(store, {grid(1), block(1), stream}, target(false), 1);  // @before
  dawdle<<<1, 1, 0, on_same_stream ? stream.get() : other.get()>>>(target(true), 300);
  cuguard::launch(dawdle, {grid(1), block(1), stream}, nullptr, 600);  // @after
  wait(stream);
}

// An unrecorded fault from another thread, in the middle of an innocent launch.
static void unrecorded_thread() {
  const auto &stream = new_stream(), &other = new_stream();
  hold_up(stream, 0);
  std::thread([&other] {
    std::this_thread::sleep_for(std::chrono::milliseconds(300));
    store<<<1, 1, 0, other>>>(target(true), 1);
  }).detach();
  cuguard::launch(dawdle, {grid(1), block(1), stream}, nullptr, 1000);  // @bystander
  wait(stream);
}

static void chevrons(int bad) {
  const auto& s = new_stream();
  hold_up(s);
  CUGUARD_LAUNCH_ON(s, store<<<1, 1, 0, s>>>(target(bad == 1), 1));  // @launch_on
  {
    cuguard::launch_scope scope(s);  // @scope
    store<<<1, 1, 0, s>>>(target(bad == 2), 2);
    if (bad != 2) queue(s, 1, bad == 3);
  }
  CUGUARD_LAUNCH(store<<<1, 1, 0, s>>>(target(bad == 4), 4));  // @macro
  wait(s);
}

// Each kind of wait clears the launches before it, so only the last is left.
static void after_waits() {
  const auto& stream = new_stream();
  const auto clear_with = [](auto wait) {
    const auto& own = new_stream();
    queue(own, 3, 0);
    wait(own);
  };
  clear_with([](auto&) { cuguard::checked::cudaDeviceSynchronize(); });
  clear_with([](auto& own) { own.synchronize(); });
  clear_with([](auto& own) { own.synchronize(std::chrono::seconds(20)); });
  clear_with([](auto& own) { cuguard::checked::cudaStreamSynchronize(own); });
  clear_with([](auto& own) {
    while (!own.ready()) std::this_thread::yield();
  });
  auto& event = *new cuguard::event;
  queue(stream, 3, 0);
  event.record(stream);
  cuguard::launch(dawdle, {grid(1), block(1), stream}, target(true), 300);  // @last
  event.synchronize();
  wait(stream);
}

// CUDA gives a new stream the handle of one that was destroyed with work still queued.
static void reused_handle() {
  {
    const cuguard::stream gone(cudaStreamNonBlocking);
    cuguard::launch(dawdle, {grid(1), block(1), gone}, target(true), 500);  // @orphan
  }
  new_stream().synchronize();
  CUGUARD_CHECK(cudaDeviceSynchronize());  // @device_wait
}

__global__ void poke(cuguard::span<int> values, int index) {
  values[index] = 1;  // @access
}

static void guarded() {
  const auto& stream = new_stream();
  const cuguard::span<int> one(target(false), 1);
  cuguard::launch(poke, {grid(1), block(1), stream}, one, 0);
  hold_up(stream);
  for (int i = 0; i < 9; ++i) {
    cuguard::launch(poke, {grid(1), block(1), stream}, one, i == 4 && !is_healthy ? i : 0);  // @poke
  }
  wait(stream);
}

__device__ char stored_view[sizeof(cuguard::span<int>)];
__global__ void keep(cuguard::span<int> values) { memcpy(stored_view, &values, sizeof values); }
__global__ void use_kept(int index) {
  cuguard::span<int> values;
  memcpy(&values, stored_view, sizeof values);
  values[index] = 1;  // @kept_access
}

static void kept_view() {
  const auto& stream = new_stream();
  cuguard::launch(keep, {grid(1), block(1), stream}, {target(false), 1});      // @keep
  cuguard::launch(use_kept, {grid(1), block(1), stream}, is_healthy ? 0 : 1);  // @use_kept
  wait(stream);
}

static void healthy() {
  is_healthy = true;
  for (const auto each : {one_stream, two_threads, graph, raw_graph, after_waits, reused_handle, guarded, kept_view})
    each();
  unrecorded(true);
  chevrons(0);
  // Neither marks nor a remembered kernel may be left over from the old context.
  for (const cudaStream_t on : {cudaStreamLegacy, cudaStreamLegacy, cudaStreamPerThread, cudaStreamPerThread}) {
    CUGUARD_CHECK(cudaDeviceReset());
    cuguard::pinned_buffer<int> out(3);
    for (int i = 0; i < 3; ++i) cuguard::launch(store, {grid(1), block(1), on}, &out[i], i + 1);
    cuguard::synchronize(on);
    EXPECT(out[0] == 1 && out[1] == 2 && out[2] == 3);
  }
}

int main(int argc, char** argv) {
  return run_guarded(argc, argv,
                     {{"one-stream", one_stream},
                      {"two-threads", two_threads},
                      {"graph", graph},
                      {"raw-graph", raw_graph},
                      {"unrecorded", [] { unrecorded(true); }},
                      {"unrecorded-stream", [] { unrecorded(false); }},
                      {"unrecorded-thread", unrecorded_thread},
                      {"launch-on", [] { chevrons(1); }},
                      {"scope", [] { chevrons(2); }},
                      {"inside-scope", [] { chevrons(3); }},
                      {"macro", [] { chevrons(4); }},
                      {"after-waits", after_waits},
                      {"reused-handle", reused_handle},
                      {"guarded", guarded},
                      {"kept-view", kept_view},
                      {"healthy", healthy}});
}
