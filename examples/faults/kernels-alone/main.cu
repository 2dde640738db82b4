// Launches a kernel whose own file has none of the host library.
#include <cuguard/cuguard.cuh>

#include "guarded_scenario.hpp"

extern "C" __global__ void fill(cuguard::span<int> values);

template <int Threads>
static void launch() {
  cuguard::device_buffer<int> values(4);
  cuguard::launch(fill, {cuguard::grid(1), cuguard::block(Threads)}, values);  // @launch
  cuguard::synchronize(nullptr);                                               // @wait
}

int main(int argc, char** argv) { return run_guarded(argc, argv, {{"healthy", launch<4>}, {"overrun", launch<5>}}); }
