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

// Destroying the failed communicator would leave a group open, in which the later exchange would move nothing.
static void after_failure() {
  cuguard::pinned_buffer<int> in(1), out(1);
  in[0] = 42;
  out[0] = 0;
  const cuguard::stream stream;
  const auto healthy = join(1, true);
  {
    const auto failing = join(1, false);
    for (ncclResult_t state = ncclInProgress; state == ncclInProgress;) checked::ncclCommGetAsyncError(failing, &state);
    error_from([&] { checked::ncclBroadcast(in.data(), out.data(), 1, ncclInt, 5, failing, stream); });
  }
  checked::ncclGroupStart();
  checked::ncclSend(in.data(), 1, ncclInt, 0, healthy, stream);
  checked::ncclRecv(out.data(), 1, ncclInt, 0, healthy, stream);
  checked::ncclGroupEnd();
  stream.synchronize();
  EXPECT(out[0] == 42 && ncclGroupEnd() == ncclInvalidUsage);
}

int main(int argc, char** argv) {
  return run_guarded(argc, argv,
                     {{"healthy", [] { from_root(0); }},
                      {"wrapper", [] { from_root(5); }},
                      {"macro", with_macro},
                      {"after-failure", after_failure},
                      {"in-progress", [] { without_blocking(0); }},
                      {"asynchronous", [] { without_blocking(5); }}});
}
