// The driver is missing, or too old. programs.cmake builds the stand-ins that the real runtime loads here.
#include <cuguard/cuguard.cuh>

#include "guarded_scenario.hpp"

__global__ void nothing() {}

static void allocate() {
  cuguard::device_buffer<float> buffer(4);  // @allocate
}

static void launch() {
  cuguard::launch(nothing, {cuguard::over(1)});  // @launch
}

static void fields() {
  const cuguard::error failure = error_from(allocate);
  const std::string built = std::to_string(CUDART_VERSION / 1000) + "." + std::to_string(CUDART_VERSION % 1000 / 10);
  EXPECT(failure.fact("runtime_version") == built);
  EXPECT(failure.kind() == cuguard::error_kind::old_driver && failure.fact("driver_cuda_version") == "11.4");
}

static void hidden_gpu() {
  setenv("CUDA_VISIBLE_DEVICES", "-1", 1);
  EXPECT(error_from(launch).kind() == cuguard::error_kind::no_device);
  allocate();
}

int main(int argc, char** argv) {
  return run_guarded(argc, argv,
                     {{"allocate", allocate}, {"launch", launch}, {"fields", fields}, {"hidden-gpu", hidden_gpu}});
}
