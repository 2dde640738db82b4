// One kernel is built for other GPUs, and one has only PTX from the future. This file is built for the GPU at hand.
#include <cuguard/cuguard.cuh>

#include "guarded_scenario.hpp"

__global__ void elsewhere();
__global__ void too_new();
__global__ void native() {}

static void launch(void (*kernel)()) {
  cuguard::launch(kernel, {cuguard::grid(1), cuguard::block(1)});  // @launch
  CUGUARD_CHECK(cudaDeviceSynchronize());
}

static void chevrons() {
  CUGUARD_LAUNCH(elsewhere<<<1, 1>>>());  // @chevrons
}

// What a report would say on three GPUs.
static void read_builds() {
  for (const int architecture : {70, 86, 1000}) {
    cuguard::detail::text builds;
    cuguard::detail::add_unusable_builds(reinterpret_cast<const void*>(elsewhere), architecture, true, builds);
    std::printf("%d lacks sm_75, sm_80: %d, lacks PTX: %d\n", architecture,
                !!std::strstr(builds.c_str(), "sm_75, sm_80"),
                !!std::strstr(builds.c_str(), "or for compute_75 (PTX)"));
  }
}

int main(int argc, char** argv) {
  return run_guarded(argc, argv,
                     {{"elsewhere", [] { launch(elsewhere); }},
                      {"too-new", [] { launch(too_new); }},
                      {"chevrons", chevrons},
                      {"read-builds", read_builds},
                      {"healthy", [] { launch(native); }}});
}
