#include "scenario.hpp"

__global__ void store(int* target) { *target = 1; }

struct buffer {
  void* memory = nullptr;
  buffer() { cudaMalloc(&memory, 32); }
  ~buffer() { cudaFree(memory); }
};

static void fault() {
  buffer unused;
  store<<<1, 1>>>(nullptr);
}

int main(int argc, char** argv) { return run_scenario(argc, argv, {{"fault", fault}}); }
