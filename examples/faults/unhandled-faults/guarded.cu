// A kernel fails, and no check of cuguard's meets that. The report must still appear, and the process must fail.
#include <unistd.h>

#include <csignal>
#include <cuguard/cuguard.cuh>

#include "guarded_scenario.hpp"

using cuguard::span;
using skipping_span = span<int, cuguard::guard_mode::skip>;

__global__ void poke(span<int> values, int index) {
  values[index] = 1;  // @access
}

__global__ void poke_or_skip(skipping_span values, int index) {
  values[index] = 1;  // @skipped
}

static int* new_memory() {
  int* memory = nullptr;
  CUGUARD_CHECK(cudaMalloc(&memory, 4 * sizeof(int)));
  return memory;
}

static void queue(span<int> values, int index) {
  cuguard::launch(poke, {cuguard::grid(1), cuguard::block(1)}, values, index);  // @launch
}

static void queue(int index) { queue({new_memory(), 4}, index); }

static void in_destructor(int index) {
  cuguard::device_buffer<int> values(4);  // @buffer
  queue(values, index);
}

static void handled_later() {
  in_destructor(9);
  EXPECT(error_from([] { cuguard::synchronize(nullptr); }).fatal());
}

static void skip(int index) {
  cuguard::launch(poke_or_skip, {cuguard::grid(1), cuguard::block(1)}, {new_memory(), 4}, index);  // @skipping_launch
}

// The way in which a project checked its calls before it adopted cuguard.
static void own_check(int index, void (*end)()) {
  queue(index);
  if (cudaDeviceSynchronize() != cudaSuccess) end();
}

static void with_own_handler() {
  std::signal(SIGABRT, [](int) { _exit(7); });
  own_check(9, std::abort);
}

// This handler is older than cuguard's, so it runs after the check at exit.
static void with_exit_handler() {
  std::atexit([] { std::puts("the exit handler ran"); });
  queue(9);
}

static void after_main(int index) {
  static int* const memory = new_memory();
  static const int late_index = index;
  std::atexit([] { queue({memory, 4}, late_index); });
  queue(0);
  cuguard::synchronize(nullptr);
}

// As in a destructor, which must not throw.
static void discard_result() {
  (void)CUGUARD_TRY(cudaDeviceSynchronize());  // @discarded
}

static void in_global(int index) {
  static cuguard::device_buffer<int> values;  // older than the check at exit, so it is destroyed after that
  values = cuguard::device_buffer<int>(4);
  queue(values, index);
}

static void healthy() {
  after_main(3);
  in_destructor(3);
  own_check(3, std::abort);
  skip(3);
  discard_result();
  queue(3);
}

int main(int argc, char** argv) {
  return run_guarded(argc, argv,
                     {{"never-waits", [] { queue(9); }},
                      {"destructor", [] { in_destructor(9); }},
                      {"handled-later", handled_later},
                      {"skip", [] { skip(9); }},
                      {"aborts", [] { own_check(9, std::abort); }},
                      {"exits", [] { own_check(9, [] { std::exit(3); }); }},
                      {"exits-at-once", [] { own_check(9, [] { _exit(3); }); }},
                      {"exits-quickly", [] { queue(9), std::quick_exit(0); }},
                      {"healthy-quickly", [] { queue(3), std::quick_exit(0); }},
                      {"discarded-fault", [] { queue(9), discard_result(); }},
                      {"discarded-skip", [] { skip(9), discard_result(); }},
                      {"global", [] { in_global(9); }},
                      {"own-handler", with_own_handler},
                      {"exit-handler", with_exit_handler},
                      {"after-main", [] { after_main(9); }},
                      {"healthy", healthy}});
}
