// Grid and block are given in the wrong order. The untyped forms do not compile: see the generator's tests.
#include <cuguard/cuguard.cuh>

#include "guarded_scenario.hpp"

__global__ void read_shape(cuguard::span<unsigned> shape) {
  shape[0] = gridDim.x;
  shape[1] = blockDim.x;
}

static void print_shape(bool swapped) {
  cuguard::stream stream;
  cuguard::pinned_buffer<unsigned> shape(2);
  const cuguard::grid blocks(4);
  const cuguard::block threads(256);
  if (swapped) {
    cuguard::launch(read_shape, {stream, threads, blocks}, shape);
  } else {
    cuguard::launch(read_shape, {blocks, threads, stream}, shape);
  }
  stream.synchronize();
  std::printf("%u blocks of %u threads\n", shape[0], shape[1]);
}

int main(int argc, char** argv) {
  return run_guarded(argc, argv, {{"swapped", [] { print_shape(true); }}, {"healthy", [] { print_shape(false); }}});
}
