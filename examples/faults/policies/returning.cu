// The forms that return their error. This file is built without exceptions.
#include <cuguard/cuguard.cuh>
#include <utility>

#include "scenario.hpp"

__global__ void fill(cuguard::span<int> x, int at) { x[at] = 7; }

static void call() {
  int evaluations = 0;
  cuguard::result result = CUGUARD_TRY((++evaluations, cudaErrorInvalidPitchValue));  // @try
  EXPECT(!result && !result.ok() && evaluations == 1 && !result.error().fatal());
  const cuguard::result moved = std::move(result);
  std::puts(moved.error().what());
  result = CUGUARD_TRY(cudaSuccess);
  EXPECT(result && result.ok());
}

static void allocation() {
  void* memory = nullptr;
  const cuguard::result result = CUGUARD_TRY(cudaMalloc(&memory, std::size_t{1} << 60));
  EXPECT(!result && result.error().status() == cudaErrorMemoryAllocation && cudaGetLastError() == cudaSuccess);
  EXPECT(CUGUARD_TRY(cudaMalloc(&memory, 16)).ok());
}

static void launches() {
  cuguard::pinned_buffer<int> x(1);
  const cuguard::result refused = cuguard::try_launch(fill, {cuguard::grid(1), cuguard::block(2048)}, x, 0);
  EXPECT(!refused && refused.error().kind() == cuguard::error_kind::refused_launch);
  EXPECT(refused.error().fact("value") == "2048" && refused.error().location().line == __LINE__ - 2);
  EXPECT(cuguard::try_launch(fill, {cuguard::grid(1), cuguard::block(1)}, x, 0).ok());
  EXPECT(CUGUARD_TRY(cudaDeviceSynchronize()).ok() && x[0] == 7);

  EXPECT(cuguard::try_launch(fill, {cuguard::grid(1), cuguard::block(1)}, x, 1).ok());
  const cuguard::result fault = CUGUARD_TRY(cudaDeviceSynchronize());
  EXPECT(!fault && fault.error().fatal() && fault.error().fact("index") == "1");
}

int main(int argc, char** argv) {
  return run_scenario(argc, argv, {{"call", call}, {"allocation", allocation}, {"launches", launches}});
}
