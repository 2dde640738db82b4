// One device can have several contexts, and CUDA keeps its waits, variables and pinned memory for each.
#define CUGUARD_GUARDS skip
#include <chrono>
#include <cuguard/api/runtime.hpp>
#include <cuguard/cuguard.cuh>

#include "fault_kernels.cuh"
#include "guarded_scenario.hpp"

using cuguard::block;
using cuguard::grid;

template <class... Arguments>
static void call_driver(const char* name, Arguments... arguments) {
  void* function = nullptr;
#if CUDART_VERSION >= 13000
  CUGUARD_CHECK(cudaGetDriverEntryPointByVersion(name, &function, 11000, cudaEnableLegacyStream));
#else
  void* find = nullptr;
  CUGUARD_CHECK(cudaGetDriverEntryPoint("cuGetProcAddress", &find, cudaEnableLegacyStream));
  using finder = int (*)(const char*, void**, int, unsigned long long, void*);
  reinterpret_cast<finder>(find)(name, &function, 11000, cudaEnableLegacyStream, nullptr);
#endif
  EXPECT(function && reinterpret_cast<int (*)(Arguments...)>(function)(arguments...) == 0);
}

static void* push_new_context() {
  void* context = nullptr;
  call_driver("cuCtxCreate", &context, 0u, 0);
  return context;
}

static void pop_context() {
  void* context = nullptr;
  call_driver("cuCtxPopCurrent", &context);
}

static void wait_in_other_context() {
  CUGUARD_CHECK(cudaSetDevice(0));
  void* const other = push_new_context();
  cuguard::checked::cudaDeviceSynchronize();
  pop_context();
  const cuguard::stream stream;
  cuguard::launch(dawdle, {grid(1), block(1), stream}, nullptr, 1000);
  call_driver("cuCtxPushCurrent", other);
  cuguard::checked::cudaDeviceSynchronize();
  pop_context();
  EXPECT(error_from([&] { stream.synchronize(std::chrono::seconds(0)); }).fact("suspect.0.kernel") == "dawdle");
  stream.synchronize();
}

__global__ void in_shared(int index) {
  __shared__ cuguard::array<int, 8> tile;
  tile[index] = 1;
}

static void skip_and_go_on() {
  cuguard::launch(in_shared, {grid(1), block(1)}, 8);
  const cuguard::error failure = error_from([] { CUGUARD_CHECK(cudaDeviceSynchronize()); });
  EXPECT(!failure.fatal() && failure.fact("index") == "8");
  cuguard::launch(in_shared, {grid(1), block(1)}, 7);
  CUGUARD_CHECK(cudaDeviceSynchronize());
}

// Each context goes on reporting after an older one has ended, and a reset needs no allocation after it.
static void guards_in_each() {
  CUGUARD_CHECK(cudaSetDevice(0));
  void* const first = push_new_context();
  skip_and_go_on();
  pop_context();
  skip_and_go_on();
  call_driver("cuCtxDestroy", first);
  skip_and_go_on();
  CUGUARD_CHECK(cudaDeviceReset());
  skip_and_go_on();
}

int main(int argc, char** argv) {
  return run_guarded(argc, argv, {{"wait", wait_in_other_context}, {"guards", guards_in_each}});
}
