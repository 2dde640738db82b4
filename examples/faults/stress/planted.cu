// For each seed, plants one fault among up to 1,000 launches, and judges the report that every thread then gets.
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cuguard/graph.hpp>
#include <map>
#include <mutex>
#include <random>
#include <thread>

#include "device_time.cuh"
#include "guarded_scenario.hpp"
#include "suspects.hpp"

// Launch `id` is the culprit if `how` is 1, for a wild store, or 2, for a bad index.
__global__ void work(int id, int how, int microseconds, cuguard::span<int> values) {
  spin_for(microseconds);
  if (how == 1) *reinterpret_cast<volatile int*>(16) = id;
  values[how == 2] = id;  // @store
}

struct plan {
  explicit plan(unsigned seed) : random(seed), with_graphs(seed % 2) {}
  int below(int limit) { return static_cast<int>(random() % static_cast<unsigned>(limit)); }

  std::mt19937 random;
  bool with_graphs;
  int launches = 1 + below(1000), threads = 1 + below(4), stream_count = 1 + below(4);
  int sites = 1 + below(launches), culprit = below(launches), how = below(4) == 0 ? 2 : 1;
  int line_of(int id) const { return 1 + id % sites; }
};

// Queues this thread's share in runs. Threads share streams, and each run is launched directly or as a graph.
static void play(plan own, int thread, const std::vector<cuguard::stream>& streams, cuguard::span<int> values) {
  own.random.discard(10'000u * static_cast<unsigned>(thread));
  const auto& scratch = *new cuguard::stream(cudaStreamNonBlocking);
  for (int id = thread; id < own.launches;) {
    const cuguard::stream& stream = streams[own.below(own.stream_count)];
    const auto queue_run = [&](cudaStream_t on) {
      for (int left = 1 + own.below(20); left > 0 && id < own.launches; --left, id += own.threads) {
        const cuguard::grid blocks(1 + own.below(3), 1, 1, {"planned.cu", own.line_of(id)});
        cuguard::launch(work, {blocks, cuguard::block(32), on}, id, id == own.culprit ? own.how : 0, own.below(50),
                        values);
      }
    };
    if (own.with_graphs && own.below(2)) {
      cuguard::capture capture(scratch);
      queue_run(scratch);
      (new cuguard::graph_exec(capture.end()))->launch(stream);
    } else {
      queue_run(stream);
    }
    if (own.below(10) == 0) stream.synchronize();
  }
}

static std::string flaw_in(const cuguard::error& failure, const plan& planned) {
  const char* const trace = std::getenv("CUGUARD_TRACE");
  const bool has_marks = trace && std::strcmp(trace, "off") != 0;
  const int line = planned.line_of(planned.culprit);
  if (!failure.fatal()) return "the failure is not fatal";
  if (planned.how == 2 && failure.fact("launch_line") != std::to_string(line))
    return "the guard did not confirm its launch";
  if (planned.how == 1 && !failure.fact("launch_line").empty()) return "a guard confirmed a launch";

  bool is_listed = planned.how == 2;
  std::map<std::string, int> on_stream;
  for (const suspect& each : suspects_of(failure)) {
    int least = -1, most = -1;
    if (std::sscanf(each.arguments.c_str(), "%d to %d", &least, &most) < 2) most = least;
    const bool is_culprit =
        each.kernel == "work" && each.line == line && least <= planned.culprit && planned.culprit <= most;
    is_listed |= is_culprit;
    if (each.label == "confirmed" && !(is_culprit && each.count == 1)) return "an innocent launch is confirmed";
    if (has_marks && (on_stream[each.stream] += each.count) > 1) return "a stream has two suspects";
  }
  return is_listed ? "" : "the culprit is not listed";
}

// Ends the process, with an exit code that says whether all was right.
static void try_seed(unsigned seed, bool is_healthy) {
  plan planned(seed);
  if (is_healthy) planned.how = 0;
  auto& streams = *new std::vector<cuguard::stream>;
  for (int i = 0; i < planned.stream_count; ++i) streams.emplace_back(cudaStreamNonBlocking);
  const cuguard::span<int> values = *new cuguard::device_buffer<int>(1);

  std::mutex lock;
  std::string flaws;
  int reports = 0;
  const auto judging = [&](auto body) {
    try {
      body();
    } catch (const cuguard::error& failure) {
      const std::string flaw = is_healthy ? "a healthy run failed" : flaw_in(failure, planned);
      const std::lock_guard<std::mutex> held(lock);
      ++reports;
      if (!flaw.empty()) flaws += flaw + ", which is " + std::to_string(planned.culprit) + "\n" + failure.what() + "\n";
    }
  };
  std::vector<std::thread> threads;
  for (int i = 0; i < planned.threads; ++i)
    threads.emplace_back([&, i] { judging([&] { play(planned, i, streams, values); }); });
  for (std::thread& each : threads) each.join();
  judging([] { CUGUARD_CHECK(cudaDeviceSynchronize()); });
  if (reports == 0 && !is_healthy) flaws = "the fault was never reported";
  if (!flaws.empty()) std::printf("seed %u: %s\n", seed, flaws.c_str());
  std::fflush(stdout);
  std::_Exit(flaws.empty() ? 0 : 1);
}

// Threads replay graphs far ahead of the GPU, which with marks would fill its queues before the fault is known.
static void flood() {
  const auto& streams = *new std::vector<cuguard::stream>(4);
  const cuguard::span<int> values = *new cuguard::device_buffer<int>(1);
  std::vector<std::thread> threads;
  for (int thread = 0; thread < 4; ++thread) {
    cuguard::capture capture(streams[0]);
    for (int id = 0; id < 12; ++id) {
      cuguard::launch(work, {cuguard::over(1), streams[0]}, id, thread == 3 && id == 3, 15, values);
    }
    threads.emplace_back([replay = new cuguard::graph_exec(capture.end()), &stream = streams[2 + thread % 2]] {
      const cuguard::error failure = error_from([&] {
        for (;;) replay->launch(stream);
      });
      EXPECT(failure.fatal() && std::strstr(failure.what(), "launch number 4 of the graph, with 3, 1,"));
    });
  }
  for (std::thread& each : threads) each.join();
}

// CUDA is never used in this process, so each seed can have a fork of it.
// They must run one at a time: processes that fault together can hang the GPU until it is reset.
static void try_seeds(unsigned count, bool is_healthy) {
  unsigned right = 0;
  for (unsigned seed = 0; seed < count; ++seed) {
    if (fork() == 0) {
      prctl(PR_SET_PDEATHSIG, SIGKILL);  // so that it is not left on the GPU if the test times out
      try_seed(seed, is_healthy);
    }
    int status = 0;
    EXPECT(wait(&status) > 0);
    right += status == 0;
    if (WIFSIGNALED(status)) std::fprintf(stderr, "seed %u died of signal %d\n", seed, WTERMSIG(status));
  }
  std::printf("%u of %u right\n", right, count);
}

int main(int argc, char** argv) {
  return run_guarded(argc, argv,
                     {{"hundred", [] { try_seeds(100, false); }},
                      {"flood", flood},
                      {"few", [] { try_seeds(12, false); }},
                      {"healthy", [] { try_seeds(6, true); }}});
}
