// The library's pending error is out of this program's sight.
#include <cuguard/cuguard.cuh>

#include "guarded_scenario.hpp"

extern "C" void launch_in_library(int threads);

__global__ void own_kernel() {}

static void around(int threads) {
  cuguard::launch_scope scope;  // @library_scope
  launch_in_library(threads);
  launch_in_library(1);
}

// A refusal that the program has dealt with, or that came before the scope, is not the scope's to report.
static void handled() {
  launch_in_library(4096);
  cuguard::launch_scope outer;
  EXPECT(error_from([] { around(4096); }).kind() == cuguard::error_kind::refused_launch);
  EXPECT(!cuguard::try_launch(own_kernel, {cuguard::grid(1), cuguard::block(4096)}));
  own_kernel<<<1, 4096>>>();
  EXPECT(cudaGetLastError() != cudaSuccess);
  around(32);
}

int main(int argc, char** argv) {
  return run_guarded(argc, argv, {{"refused", [] { around(4096); }}, {"handled", handled}});
}
