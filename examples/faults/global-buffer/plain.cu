#include "scenario.hpp"

static struct buffer {
  void* memory = nullptr;
  ~buffer() { std::printf("cudaFree returned %s\n", cudaGetErrorName(cudaFree(memory))); }
} global;

int main(int argc, char** argv) {
  return run_scenario(argc, argv, {{"fault", [] { cudaMalloc(&global.memory, 16); }}});
}
