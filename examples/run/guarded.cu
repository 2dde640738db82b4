// A program that uses cuguard, whose records `cuguard run` adds to what the dump says.
#include <cuguard/cuguard.cuh>

#include "../support/scenario.hpp"

__global__ void guarded_store(cuguard::span<float> out, int index) {
  out[index] = 1;  // guard
}

__global__ void raw_store(float* out, long index) {
  out[index] = 1;  // raw
}

int bad() { return std::getenv("HEALTHY") ? 0 : 1; }

// `later` launches keep this thread in the driver while the dump is written.
void run(int index, long raw_index, int later) {
  cuguard::stream stream;
  cuguard::device_buffer<float> data(10);
  using cuguard::block, cuguard::grid;
  cuguard::launch(guarded_store, {grid(1), block(1), stream}, data, index);         // launches-guard
  cuguard::launch(raw_store, {grid(1), block(2), stream}, data.data(), raw_index);  // launches-raw
  for (int i = 0; i < later; ++i) cuguard::launch(guarded_store, {grid(1), block(3), stream}, data, 0);
  stream.synchronize();
}

// Each refusal but the last is handled by one of cuguard's checks. The bad count after it has the same status.
void refuse(bool ignores_one) {
  using cuguard::block, cuguard::grid;
  cuguard::device_buffer<float> data(10);
  for (const int threads : {1, 2048, 1}) {
    const cuguard::result result = cuguard::try_launch(raw_store, {grid(1), block(threads)}, data.data(), 0);
    EXPECT(static_cast<bool>(result) == (threads == 1));
  }
  EXPECT(!CUGUARD_TRY(cudaMemset(nullptr, 0, 4)));
  CUGUARD_CHECK_ALLOW(cudaErrorInvalidValue, cudaFree(data.data() + 1));
  try {
    CUGUARD_LAUNCH(raw_store<<<0, 1>>>(data.data(), 0));
  } catch (const cuguard::error&) {
    std::puts("caught");
  }
  if (ignores_one) raw_store<<<1, 4096>>>(data.data(), 0), (void)cudaGetLastError();
  try {
    data = cuguard::device_buffer<float>(-1);
  } catch (const cuguard::error&) {
    EXPECT(data.size() == 10);
  }
}

// Only the driver can tell that the pointer is the host's. It gives the same status as for the launch.
void refuse_then_fail(bool is_refused) {
  cuguard::device_buffer<float> data(10);
  raw_store<<<1, is_refused ? 4096 : 1>>>(data.data(), 0);
  cudaIpcMemHandle_t handle;
  EXPECT(CUGUARD_CHECK_ALLOW(cudaErrorInvalidValue, cudaIpcGetMemHandle(&handle, &handle)) != cudaSuccess);
}

int main(int argc, char** argv) {
  return run_scenario(argc, argv,
                      {
                          {"guard", [] { run(10 * bad(), 0, 0); }},
                          {"guard-in-a-loop", [] { run(10 * bad(), 0, 100000); }},
                          {"raw", [] { run(0, (1L << 40) * bad(), 0); }},
                          {"raw-in-a-loop", [] { run(0, (1L << 40) * bad(), 100000); }},
                          {"refusals", [] { refuse(bad()); }},
                          {"refusal-then-failure", [] { refuse_then_fail(bad()); }},
                      });
}
