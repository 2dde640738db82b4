// A call fails unchecked, and the next launch, which is healthy, finds its error.
#include <cuguard/cuguard.cuh>

#include "guarded_scenario.hpp"

__global__ void innocent() {}

static void allocate_unchecked(std::size_t bytes) {
  void* memory = nullptr;
  (void)cudaMalloc(&memory, bytes);
}

static void launch() {
  cuguard::launch(innocent, {cuguard::over(1)});  // @launch
}

static void chevrons() {
  CUGUARD_LAUNCH(innocent<<<1, 1>>>());  // @chevrons
}

static void scope() {
  cuguard::launch_scope scope;  // @scope
  innocent<<<1, 1>>>();
}

template <void (*Launch)()>
static void after_failure() {
  allocate_unchecked(std::size_t{1} << 50);
  const cuguard::error failure = error_from(Launch);
  EXPECT(failure.kind() == cuguard::error_kind::pending_error && failure.status() == cudaErrorMemoryAllocation);
  std::puts(failure.what());
  Launch();  // it has been reported, and is pending no more
}

// Neither allocating nor reporting some other status may swallow the pending error.
static void survives() {
  allocate_unchecked(std::size_t{1} << 50);
  cuguard::device_buffer<int> first_buffer(1);
  error_from([] { CUGUARD_CHECK(cudaErrorInvalidValue); });
  CUGUARD_CHECK_ALLOW(cudaErrorNotReady, cudaErrorNotReady);
  EXPECT(error_from(launch).status() == cudaErrorMemoryAllocation);
}

__global__ void mark(int* flag) { *flag = 1; }

// The program has handled the failure, and may still ask for it.
static void left_pending() {
  cuguard::device_buffer<int> flag(1);
  cuguard::stream stream;
  CUGUARD_CHECK(cudaMemset(flag.data(), 0, sizeof(int)));
  allocate_unchecked(std::size_t{1} << 50);
  CUGUARD_CHECK_LAUNCH(mark<<<1, 1>>>(flag.data()));
  CUGUARD_CHECK_LAUNCH_ON(stream, innocent<<<1, 1, 0, stream>>>());
  EXPECT(cudaGetLastError() == cudaErrorMemoryAllocation);
  int ran[1] = {};
  flag.copy_to(ran);
  EXPECT(ran[0] == 1);

  allocate_unchecked(std::size_t{1} << 50);
  const auto too_wide = [] { CUGUARD_CHECK_LAUNCH(innocent<<<1, 4096>>>()); };
  EXPECT(error_from(too_wide).kind() == cuguard::error_kind::refused_launch);
  EXPECT(cudaPeekAtLastError() == cudaSuccess);
  EXPECT(error_from(too_wide).kind() == cuguard::error_kind::refused_launch);

  // Since CUDA 13, this is also the status of most refusals.
  EXPECT(cudaMemset(nullptr, 0, 4) == cudaErrorInvalidValue);
  CUGUARD_CHECK_LAUNCH(innocent<<<1, 1>>>());
  EXPECT(cudaPeekAtLastError() == cudaErrorInvalidValue);
  EXPECT(error_from(too_wide).kind() == cuguard::error_kind::refused_launch);
}

static void healthy() {
  allocate_unchecked(16);
  launch();
  chevrons();
  scope();
  CUGUARD_CHECK(cudaDeviceSynchronize());
}

int main(int argc, char** argv) {
  return run_guarded(argc, argv,
                     {{"launch", after_failure<launch>},
                      {"chevrons", after_failure<chevrons>},
                      {"scope", after_failure<scope>},
                      {"survives", survives},
                      {"left_pending", left_pending},
                      {"healthy", healthy}});
}
