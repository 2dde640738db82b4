// A call returns a status that is routine, and no failure.
#include <cuguard/cuguard.cuh>

#include "device_time.cuh"
#include "guarded_scenario.hpp"

// Runs until the host lets it go, or for a few seconds.
__global__ void wait_for(const volatile int* release) { spin_for(4'000'000, release); }

static void not_ready() {
  cuguard::stream stream;
  cuguard::event done;
  cuguard::pinned_buffer<int> release(1);
  release[0] = 0;
  cuguard::launch(wait_for, {cuguard::grid(1), cuguard::block(1), stream}, release.data());
  done.record(stream);
  EXPECT(CUGUARD_CHECK_ALLOW(cudaErrorNotReady, cudaStreamQuery(stream)) == cudaErrorNotReady);
  EXPECT(!stream.ready() && !done.ready());
  EXPECT(cudaPeekAtLastError() == cudaSuccess);
  release[0] = 1;
  done.synchronize();
  EXPECT(CUGUARD_CHECK_ALLOW(cudaErrorNotReady, cudaStreamQuery(stream)) == cudaSuccess);
  EXPECT(stream.ready() && done.ready());
}

// Unlike cudaErrorNotReady, this status does stay pending, as cudaErrorPeerAccessAlreadyEnabled does.
static void already_done() {
  alignas(4096) static char page[4096];
  const auto routine = cuguard::any_of(cudaErrorPeerAccessAlreadyEnabled, cudaErrorHostMemoryAlreadyRegistered);
  EXPECT(CUGUARD_CHECK_ALLOW(routine, cudaHostRegister(page, sizeof page, 0)) == cudaSuccess);
  EXPECT(CUGUARD_CHECK_ALLOW(routine, cudaHostRegister(page, sizeof page, 0)) == cudaErrorHostMemoryAlreadyRegistered);
  EXPECT(cudaPeekAtLastError() == cudaSuccess);
}

static void allow(cudaError_t status) {
  CUGUARD_CHECK_ALLOW(cuguard::any_of(cudaErrorPeerAccessAlreadyEnabled, cudaErrorAssert), status);  // @allow
}

int main(int argc, char** argv) {
  return run_guarded(argc, argv,
                     {{"not-ready", not_ready},
                      {"already-done", already_done},
                      {"peer", [] { allow(cudaErrorPeerAccessAlreadyEnabled); }},
                      {"other", [] { allow(cudaErrorPeerAccessUnsupported); }},
                      {"fatal", [] { allow(cudaErrorAssert); }}});
}
