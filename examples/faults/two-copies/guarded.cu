// One file uses the headers under their own name and under the prefix "acme".
#include <acme/api/runtime.h>
#include <cuguard/api/runtime.h>
#include <acme/cuguard.cuh>
#include <cuguard/cuguard.cuh>
#include <type_traits>

#include "guarded_scenario.hpp"

static_assert(!std::is_convertible_v<acme::error*, cuguard::error*>);

__global__ void poke(acme::span<int> x, int at) {
  x[at] = 1;  // @index
}

static void own_errors() {
  try {
    ACME_CHECK(cudaErrorNotReady);  // @check
  } catch (const acme::error& failure) {
    std::puts(failure.what());
  }
  EXPECT(error_from([] { CUGUARD_CHECK(cudaErrorNotReady); }).status() == cudaErrorNotReady);
}

// The guard is one copy's, and the check that meets its fault is the other's.
static void poke_at(int at) {
  acme::checked::cudaSetDevice(0);
  acme::device_buffer<int> x(4);
  acme::launch(poke, {acme::grid(1), acme::block(1)}, x, at);           // @launch
  const cuguard::result result = CUGUARD_TRY(cudaDeviceSynchronize());  // @wait
  if (result) return;
  std::puts(result.error().what());
  std::exit(2);
}

int main(int argc, char** argv) {
  return run_guarded(argc, argv,
                     {{"errors", own_errors}, {"fault", [] { poke_at(4); }}, {"healthy", [] { poke_at(3); }}});
}
