// Launches one kernel from twenty lines, on several streams and threads and perhaps through graphs, all as its seed
// says. One launch faults, unless HEALTHY is set. The program first prints its plan, with the guilty line's number.
#include <cassert>
#include <mutex>
#include <random>
#include <shared_mutex>
#include <thread>
#include <vector>

#include "../support/scenario.hpp"

enum fault { store, load, assertion };

// Every launch on a stream has the same arguments, and the GPU counts which is to fail. So nothing but the order of the
// launches tells the guilty one, unless `line` differs too.
__global__ void step(unsigned* turn, unsigned guilty_turn, fault kind, int line) {
  const bool is_guilty = (*turn)++ == guilty_turn;
  unsigned* const target = turn + (is_guilty ? 1L << 40 : 1);
  if (kind == store) *target = line;
  if (kind == load) turn[2] = *target + 1;
  if (kind == assertion) assert(!is_guilty);
}

struct lane {
  cudaStream_t stream;
  unsigned* turn;
  unsigned guilty_turn;
  fault kind;
  bool passes_line;
  std::vector<int> lines;  // in the order of its launches
};

void launch_from(int line, lane& on) {
  int tag = on.passes_line ? line : 0;
  void* arguments[] = {&on.turn, &on.guilty_turn, &on.kind, &tag};
  cudaLaunchConfig_t config = {};
  config.gridDim = config.blockDim = 1;
  config.stream = on.stream;
#define CHEVRONS step<<<1, 1, 0, on.stream>>>(on.turn, on.guilty_turn, on.kind, tag)
#define PLAIN EXPECT(cudaLaunchKernel(step, 1, 1, arguments, 0, on.stream) == cudaSuccess)
#define EXTENDED EXPECT(cudaLaunchKernelEx(&config, step, on.turn, on.guilty_turn, on.kind, tag) == cudaSuccess)
#define COOPERATIVE EXPECT(cudaLaunchCooperativeKernel(step, 1, 1, arguments, 0, on.stream) == cudaSuccess)
  if (line == 0) CHEVRONS;      // line-0
  if (line == 1) PLAIN;         // line-1
  if (line == 2) EXTENDED;      // line-2
  if (line == 3) CHEVRONS;      // line-3
  if (line == 4) COOPERATIVE;   // line-4
  if (line == 5) CHEVRONS;      // line-5
  if (line == 6) PLAIN;         // line-6
  if (line == 7) EXTENDED;      // line-7
  if (line == 8) CHEVRONS;      // line-8
  if (line == 9) COOPERATIVE;   // line-9
  if (line == 10) CHEVRONS;     // line-10
  if (line == 11) PLAIN;        // line-11
  if (line == 12) EXTENDED;     // line-12
  if (line == 13) CHEVRONS;     // line-13
  if (line == 14) COOPERATIVE;  // line-14
  if (line == 15) CHEVRONS;     // line-15
  if (line == 16) PLAIN;        // line-16
  if (line == 17) EXTENDED;     // line-17
  if (line == 18) CHEVRONS;     // line-18
  if (line == 19) COOPERATIVE;  // line-19
}

constexpr unsigned launch_count = 120, graph_size = 8;

// With graphs, every other run of eight launches is captured and then replayed.
void launch_some(lane& on, unsigned first, bool uses_graphs) {
  const bool is_captured = uses_graphs && first / graph_size % 2 == 1;
  // CUDA may refuse to instantiate a graph while another thread captures in the global mode.
  static std::shared_mutex captures;
  std::shared_lock capturing(captures);
  if (is_captured) EXPECT(cudaStreamBeginCapture(on.stream, cudaStreamCaptureModeGlobal) == cudaSuccess);
  for (unsigned i = first; i < first + graph_size; ++i) launch_from(on.lines[i], on);
  if (!is_captured) return;
  cudaGraph_t graph;
  cudaGraphExec_t replay;
  std::size_t nodes = 0;
  EXPECT(cudaStreamEndCapture(on.stream, &graph) == cudaSuccess);
  capturing.unlock();
  EXPECT(cudaGraphGetNodes(graph, nullptr, &nodes) == cudaSuccess && nodes == graph_size);
  std::unique_lock instantiating(captures);
  EXPECT(cudaGraphInstantiateWithFlags(&replay, graph, 0) == cudaSuccess);
  instantiating.unlock();
  EXPECT(cudaGraphDestroy(graph) == cudaSuccess);
  EXPECT(cudaGraphLaunch(replay, on.stream) == cudaSuccess);  // replay
}

int main(int argc, char** argv) {
  EXPECT(argc == 2);
  const unsigned seed = static_cast<unsigned>(std::atoi(argv[1]));
  std::mt19937 random(seed);
  const bool uses_graphs = seed % 2 == 1, passes_line = random() % 2 == 0;
  const unsigned streams = 1 + seed / 2 % 4, threads = 1 + random() % streams;
  const unsigned guilty_stream = random() % streams, guilty_turn = random() % launch_count;
  const auto kind = static_cast<fault>(seed % 3);

  std::vector<lane> lanes(streams, {nullptr, nullptr, ~0u, kind, passes_line, {}});
  for (lane& each : lanes) {
    EXPECT(cudaStreamCreateWithFlags(&each.stream, cudaStreamNonBlocking) == cudaSuccess);
    EXPECT(cudaMalloc(&each.turn, 256) == cudaSuccess &&
           cudaMemsetAsync(each.turn, 0, 256, each.stream) == cudaSuccess);
    for (unsigned i = 0; i < launch_count; ++i) each.lines.push_back(static_cast<int>(random() % 20));
  }
  if (!std::getenv("HEALTHY")) lanes[guilty_stream].guilty_turn = guilty_turn;
  const bool is_in_graph = uses_graphs && guilty_turn / graph_size % 2 == 1;
  std::printf("{\"line\":%d,\"kind\":%d,\"streams\":%u,\"threads\":%u,\"in_graph\":%d,\"passes_line\":%d}\n",
              lanes[guilty_stream].lines[guilty_turn], kind, streams, threads, is_in_graph, passes_line);
  std::fflush(stdout);

  std::vector<std::thread> crew;
  for (unsigned member = 0; member < threads; ++member) {
    crew.emplace_back([&, member] {
      for (unsigned first = 0; first < launch_count; first += graph_size) {
        for (unsigned i = member; i < streams; i += threads) launch_some(lanes[i], first, uses_graphs);
      }
    });
  }
  for (std::thread& member : crew) member.join();
  EXPECT(cudaDeviceSynchronize() == cudaSuccess);
}
