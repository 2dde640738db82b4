// A kernel's fault is met by a call to the driver.
#include <cuguard/api/driver.hpp>
#include <cuguard/cuguard.cuh>

#include "guarded_scenario.hpp"

__global__ void poke(cuguard::span<int> x, int at) {
  x[at] = 1;  // @poke
}

static void poke_at(int at) {
  cuguard::device_buffer<int> x(4);
  cuguard::launch(poke, {cuguard::grid(1), cuguard::block(1)}, x, at);  // @poke_launch
  cuguard::checked::cuCtxSynchronize();                                 // @poke_wait
}

int main(int argc, char** argv) {
  return run_guarded(argc, argv, {{"fault", [] { poke_at(4); }}, {"healthy", [] { poke_at(3); }}});
}
