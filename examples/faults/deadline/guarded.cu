// A kernel takes longer than the program will wait, and a long job is cut into slices that do not.
#include <chrono>
#include <cuguard/recovery.hpp>
#include <vector>

#include "fault_kernels.cuh"
#include "guarded_scenario.hpp"

using namespace std::chrono_literals;
using cuguard::block;
using cuguard::grid;

static void late() {
  load_fault_kernels();
  cuguard::stream stream, other;
  cuguard::pinned_buffer<int> out(2);
  cuguard::launch(store, {grid(1), block(1), other}, &out[1], 1);
  cuguard::launch(dawdle, {grid(1), block(1), stream}, nullptr, 2000);            // @slow
  cuguard::launch(store, {grid(1), block(1), stream}, &out[0], 5);                // @behind
  const cuguard::error failure = error_from([&] { stream.synchronize(500ms); });  // @deadline
  std::puts(failure.what());
  EXPECT(failure.kind() == cuguard::error_kind::timeout && !failure.fatal());

  cuguard::event done;
  done.record(stream);
  EXPECT(error_from([&] { done.synchronize(0s); }).fact("suspects") == "2");
  EXPECT(error_from([&] { cuguard::synchronize(stream.get(), std::chrono::steady_clock::now()); }).fact("suspects") ==
         "2");
  done.synchronize(std::chrono::system_clock::now() + 30s);
  EXPECT(out[0] == 5);
}

__global__ void hold(const volatile int* release) { spin_for(5'000'000, release); }

static bool is_allocated(const void* memory) {
  cudaPointerAttributes found{};
  CUGUARD_CHECK(cudaPointerGetAttributes(&found, memory));
  return found.type != cudaMemoryTypeUnregistered;
}

// Had a destructor waited, the kernel would have ended by the time that the timeout is caught.
static void unwinding(bool waits_for_event) {
  cuguard::pinned_buffer<int> release(1);
  const cuguard::stream stream(cudaStreamNonBlocking);
  const void *device_memory = nullptr, *pinned_memory = nullptr;
  release[0] = 0;
  const cuguard::error failure = error_from([&] {
    const cuguard::device_buffer<int> device(1 << 20);
    const cuguard::pinned_buffer<int> pinned(1 << 20);
    device_memory = device.data(), pinned_memory = pinned.data();
    cuguard::event done;
    cuguard::launch(hold, {grid(1), block(1), stream}, release.data());
    done.record(stream);
    for (int poll = 0; poll < 1500; ++poll)
      error_from([&] { waits_for_event ? done.synchronize(0s) : stream.synchronize(0s); });
    waits_for_event ? done.synchronize(50ms) : stream.synchronize(50ms);
  });
  EXPECT(failure.kind() == cuguard::error_kind::timeout && !stream.ready());
  EXPECT(is_allocated(device_memory) && is_allocated(pinned_memory));
  release[0] = 1;
  stream.synchronize();
  EXPECT(!is_allocated(device_memory) && !is_allocated(pinned_memory));
}

// Neither the destructor nor the check at exit waits for work that the program has given up on.
static void gives_up() {
  static const auto start = std::chrono::steady_clock::now();
  CUGUARD_CHECK(cudaFree(nullptr));
  std::atexit([] { EXPECT(std::chrono::steady_clock::now() - start < 5s); });
  const cuguard::device_buffer<int> device(1);
  cuguard::launch(hold, {grid(1), block(1)}, nullptr);
  EXPECT(error_from([] { cuguard::synchronize(nullptr, 50ms); }).kind() == cuguard::error_kind::timeout);
}

static void in_time() {
  cuguard::stream stream;
  cuguard::launch(dawdle, {grid(1), block(1), stream}, nullptr, 20);
  stream.synchronize(30s);
  stream.synchronize(0s);
  stream.synchronize(std::chrono::steady_clock::time_point::max());
}

__global__ void visit(cuguard::span<int> visits, std::size_t begin, std::size_t end) {
  for (auto i : cuguard::grid_stride(end - begin)) ++visits[begin + i];
}

// Each unit takes a millisecond, so no slice within the budget can have more than 40.
static void slices() {
  cuguard::stream stream;
  cuguard::pinned_buffer<int> visits(500);
  for (int& each : visits) each = 0;
  std::size_t largest = 0;
  const auto queue = [&](std::size_t begin, std::size_t end) {
    largest = std::max(largest, end - begin);
    cuguard::launch(dawdle, {grid(1), block(1), stream}, nullptr, end - begin);
    cuguard::launch(visit, {cuguard::over(end - begin), stream}, visits, begin, end);
  };

  cuguard::sliced_job job(visits.size(), 40ms);
  while (job.position() < 100) EXPECT(job.step(stream, queue));
  const std::size_t saved = job.position();
  error_from([&] { job.step(stream, [](auto...) { CUGUARD_CHECK(cudaSetDevice(-1)); }); });
  EXPECT(job.position() == saved && !job.done());

  cuguard::sliced_job resumed(visits.size(), 40ms, saved);
  resumed.run(stream, queue);
  EXPECT(resumed.done() && !resumed.step(stream, queue) && largest <= 40);
  for (const int each : visits) EXPECT(each == 1);
}

static void bad_jobs() {
  EXPECT(cuguard::sliced_job(0, 1s).done());
  std::puts(error_from([] { cuguard::sliced_job(10, 1s, 11); }).what());  // @past_end
  std::puts(error_from([] { cuguard::sliced_job(10, 0s); }).what());      // @no_budget
}

int main(int argc, char** argv) {
  return run_guarded(argc, argv,
                     {{"late", late},
                      {"unwinding", [] { unwinding(false); }},
                      {"unwinding-event", [] { unwinding(true); }},
                      {"gives-up", gives_up},
                      {"in-time", in_time},
                      {"slices", slices},
                      {"bad-jobs", bad_jobs}});
}
