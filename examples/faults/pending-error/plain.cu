#include "scenario.hpp"

__global__ void innocent() {}

static void fault() {
  void* memory = nullptr;
  cudaMalloc(&memory, std::size_t{1} << 50);
  innocent<<<1, 1>>>();
  std::printf("the launch failed with %s\n", cudaGetErrorName(cudaGetLastError()));
}

int main(int argc, char** argv) { return run_scenario(argc, argv, {{"fault", fault}}); }
