// Changes to a graph that is ready to run: those that work, those that are refused, and one that meets a fault.
#include <chrono>
#include <cuguard/graph.hpp>
#include <thread>

#include "fault_kernels.cuh"
#include "guarded_scenario.hpp"

using cuguard::block;
using cuguard::grid;

// A graph of `count` stores and then a copy. It is never destroyed, so that the reports are all that is printed.
struct scene {
  cuguard::graph record(int value, int count = 2) {
    cuguard::capture capture(stream);
    for (int i = 0; i < count; ++i) {
      cuguard::launch(store, {grid(1), block(1), stream}, device.data() + i % 2, value + i);  // @captured
      if (!made) store_node = capture.last_node();
    }
    device.copy_to_async(host, stream);
    if (!made) copy_node = capture.last_node();
    made = true;
    return capture.end();
  }

  bool gives(int first, int second) {
    replay.launch(stream);  // @replay
    stream.synchronize();   // @wait
    return host[0] == first && host[1] == second;
  }

  cuguard::stream stream;
  cuguard::device_buffer<int> device{2};
  cuguard::pinned_buffer<int> host{2};
  cudaGraphNode_t store_node = nullptr, copy_node = nullptr;
  bool made = false;
  cuguard::graph_exec replay{record(10)};
};

static void updates() {
  scene& it = *new scene;
  EXPECT(it.gives(10, 11));
  it.replay.update(it.record(20));
  EXPECT(it.gives(20, 21));
  it.replay.set_kernel(it.store_node, store, {grid(2), block(2)}, it.device.data() + 1, 7);
  EXPECT(it.gives(20, 7));
  EXPECT(it.replay.try_update(it.record(30)).ok());
  it.replay.set_copy(it.copy_node, it.host.data(), it.device.data() + 1, sizeof(int));
  EXPECT(it.gives(31, 7));

  cudaGraphExecUpdateResultInfo ignored;
  const cuguard::graph newer = it.record(40);
  CUGUARD_CHECK(cudaGraphExecUpdate(it.replay, newer, &ignored));
  EXPECT(it.gives(40, 41));
}

static void refusals() {
  scene &it = *new scene, &other = *new scene;
  const auto print = [](auto update) { std::puts(error_from(update).what()); };
  print([&] { it.replay.update(it.record(20, 3)); });  // @longer
  EXPECT(it.replay.try_update(it.record(20, 1)).error().kind() == cuguard::error_kind::refused_update);
  print([&] { it.replay.set_kernel(it.store_node, store, {grid(1), block(2048)}, wild, 0); });  // @too_wide
  print([&] { it.replay.set_copy(other.copy_node, wild, wild, 4); });                           // @foreign
  const cuguard::launch_config together{grid(1), block(1), cuguard::cooperative()};             // @together
  print([&] { it.replay.set_kernel(it.store_node, store, together, wild, 0); });
  EXPECT(it.gives(10, 11));
}

static void earlier_replay(bool is_update) {
  scene& it = *new scene;
  EXPECT(it.gives(10, 11));
  it.replay.set_kernel(it.store_node, store, {grid(1), block(1)}, wild, 99);  // @set_wild
  it.replay.launch(it.stream);                                                // @faulting_replay
  std::this_thread::sleep_for(std::chrono::seconds(1));
  if (is_update) it.replay.set_kernel(it.store_node, store, {grid(1), block(1)}, nullptr, 0);  // @update
  it.gives(0, 0);
}

int main(int argc, char** argv) {
  return run_guarded(argc, argv,
                     {{"updates", updates},
                      {"refusals", refusals},
                      {"fault-at-update", [] { earlier_replay(true); }},
                      {"fault-at-launch", [] { earlier_replay(false); }}});
}
