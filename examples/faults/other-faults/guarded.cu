// Faults that no guard sees: a misaligned access, a failed assert, a stack overflow, and a pointer to the host's
// memory.
#include <cassert>
#include <cuguard/cuguard.cuh>
#include <vector>

#include "guarded_scenario.hpp"

__global__ void add(const int* from, int* to) { *to += *from; }
__global__ void insist(int value) { assert(value > 0); }
__global__ void sum_range(const int* begin, const int* end, int* to) {
  while (begin != end) *to += *begin++;
}

__device__ __noinline__ int descend(int depth) {
  volatile int frame[64];
  frame[depth % 64] = depth;
  return depth == 0 ? 0 : descend(depth - 1) + frame[depth % 64];
}
__global__ void recurse(int depth, int* to) { *to = descend(depth); }

static int* device_memory() { return (new cuguard::device_buffer<int>(4))->data(); }

template <class... Parameters, class... Arguments>
static void run(void (*kernel)(Parameters...), Arguments... arguments) {
  cuguard::launch(kernel, {cuguard::grid(1), cuguard::block(1)}, arguments...);  // @launch
  CUGUARD_CHECK(cudaDeviceSynchronize());                                        // @wait
}

static void misaligned() {
  run(add, reinterpret_cast<int*>(reinterpret_cast<char*>(device_memory()) + 1), device_memory());
}

static void host_pointer() {
  std::vector<int> values(4);
  run(add, device_memory(), values.data());
}

// The last argument faults, and the others must not be named for it.
static void reachable_memory(bool is_healthy) {
  int* managed = nullptr;
  CUGUARD_CHECK(cudaMallocManaged(&managed, 2 << 20));
  int* const pinned = (new cuguard::pinned_buffer<int>(1))->data();
  int* const end = managed + (2 << 20) / sizeof(int);
  run(sum_range, end - 1, end, is_healthy ? pinned : reinterpret_cast<int*>(reinterpret_cast<char*>(pinned) + 1));
}

static void healthy() {
  run(add, device_memory(), device_memory());
  run(insist, 1);
  run(recurse, 1, device_memory());
  reachable_memory(true);
}

// Nothing catches this one.
int main(int argc, char** argv) {
  if (argc == 2 && std::strcmp(argv[1], "uncaught") == 0) misaligned();
  return run_guarded(argc, argv,
                     {{"misaligned", misaligned},
                      {"assert", [] { run(insist, 0); }},
                      {"stack", [] { run(recurse, 1 << 20, device_memory()); }},
                      {"host-pointer", host_pointer},
                      {"reachable", [] { reachable_memory(false); }},
                      {"healthy", healthy}});
}
