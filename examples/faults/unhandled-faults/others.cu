// The forms that need a GPU: a library that meets the fault first, and kernels that are still running at exit.
#include <thrust/device_vector.h>

#include <cuguard/cuguard.cuh>

#include "fault_kernels.cuh"
#include "guarded_scenario.hpp"

__global__ void poke_vector(cuguard::span<int> values, int index) {
  values[index] = 1;  // @thrust_access
}

// In a lost context the vector's destructor throws too, which terminates the program.
static void with_thrust(int index) {
  try {
    thrust::device_vector<int> values(4);
    cuguard::launch(poke_vector, {cuguard::grid(1), cuguard::block(1)}, values, index);  // @thrust_launch
    EXPECT(values[3] == 1);
  } catch (const std::exception& failure) {
    std::puts(failure.what());
  }
}

static void leave_running(int* target, unsigned milliseconds) {
  const cuguard::stream stream(cudaStreamNonBlocking);
  cuguard::launch(dawdle, {cuguard::grid(1), cuguard::block(1), stream}, target, milliseconds);  // @running
}

int main(int argc, char** argv) {
  return run_guarded(argc, argv,
                     {{"thrust", [] { with_thrust(9); }},
                      {"still-running", [] { leave_running(wild, 300); }},
                      {"too-long", [] { leave_running(nullptr, 7000); }},
                      {"healthy", [] { with_thrust(3), leave_running(nullptr, 100); }}});
}
