#include <cuguard/api/nccl.hpp>
#include <cuguard/cuguard.cuh>

#include "guarded_scenario.hpp"

namespace checked = cuguard::checked;

static cuguard::owned::ncclComm_t join(int ranks, bool blocking) {
  ncclUniqueId id;
  checked::ncclGetUniqueId(&id);
  ncclConfig_t config = NCCL_CONFIG_INITIALIZER;
  config.blocking = blocking;
  return cuguard::owned::ncclCommInitRankConfig(ranks, id, 0, &config);
}

static void broadcast(ncclComm_t comm, int root) {
  cuguard::pinned_buffer<int> in(1), out(1);
  in[0] = 42;
  const cuguard::stream stream;
  checked::ncclBroadcast(in.data(), out.data(), 1, ncclInt, root, comm, stream);  // @nccl_wrapper
  stream.synchronize();
  EXPECT(out[0] == 42);
}

static void from_root(int root) {
  const auto comm = join(1, true);
  broadcast(comm, root);
}

static void with_macro() {
  const auto comm = join(1, true);
  CUGUARD_CHECK(ncclCommCount(comm, nullptr));  // @nccl_macro
}

// A communicator that does not block reports progress as a status, and keeps a failure for whoever asks.
static void without_blocking(int root) {
  auto comm = join(1, false);
  ncclResult_t state = ncclInProgress;
  int polls = 0;
  for (; state == ncclInProgress; ++polls) checked::ncclCommGetAsyncError(comm, &state);
  EXPECT(state == ncclSuccess && polls > 1);
  const ncclComm_t raw = comm.release();
  broadcast(raw, root);
}

int main(int argc, char** argv) {
  return run_guarded(argc, argv,
                     {{"healthy", [] { from_root(0); }},
                      {"wrapper", [] { from_root(5); }},
                      {"macro", with_macro},
                      {"in-progress", [] { without_blocking(0); }},
                      {"asynchronous", [] { without_blocking(5); }}});
}
