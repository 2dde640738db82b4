#include "scenario.hpp"

static void fault() {
  alignas(4096) static char page[4096];
  for (int attempt = 0; attempt < 2; ++attempt) {
    const cudaError_t status = cudaHostRegister(page, sizeof page, 0);
    EXPECT(status == cudaSuccess || status == cudaErrorHostMemoryAlreadyRegistered);
  }
  std::printf("still pending: %s\n", cudaGetErrorName(cudaGetLastError()));
}

int main(int argc, char** argv) { return run_scenario(argc, argv, {{"fault", fault}}); }
