// What a check does must not depend on how its call is written, or on which thread makes it.
#define CUGUARD_GUARDS skip
#include <cuguard/api/runtime.hpp>
#include <cuguard/cuguard.cuh>
#include <thread>

#include "guarded_scenario.hpp"

__global__ void poke(cuguard::span<int> values, int index) { values[index] = 1; }

static cudaError_t wait_in_helper() { return cudaDeviceSynchronize(); }

static void waits() {
  cuguard::device_buffer<int> values(4);
  int host[4];
  const auto meets = [&](auto wait) {
    cuguard::launch(poke, {cuguard::over(1)}, values, 9);
    EXPECT(error_from(wait).fact("index") == "9");
    cuguard::launch(poke, {cuguard::over(1)}, values, 3);
    wait();
  };
  meets([] {
    const cudaError_t status = cudaDeviceSynchronize();
    CUGUARD_CHECK(status);
  });
  meets([] { CUGUARD_CHECK(wait_in_helper()); });
  meets([] { CUGUARD_CHECK_ALLOW(cudaErrorNotReady, wait_in_helper()); });
  meets([&] { CUGUARD_CHECK(cudaMemcpy2D(host, 16, values.data(), 16, 16, 1, cudaMemcpyDeviceToHost)); });
  meets([&] { cuguard::checked::cudaMemcpy2D(host, 16, values.data(), 16, 16, 1, cudaMemcpyDeviceToHost); });
  meets([] {
    if (const cuguard::result waited = CUGUARD_TRY(wait_in_helper()); !waited) throw waited.error();
  });
}

// Another thread's check gets the skip, and so does the launching thread's, each once.
static void threads() {
  cuguard::device_buffer<int> values(4);
  const auto wait = [] { CUGUARD_CHECK(cudaDeviceSynchronize()); };
  cuguard::launch(poke, {cuguard::over(1)}, values, 9);
  std::thread([&] { EXPECT(error_from(wait).fact("index") == "9"), wait(); }).join();
  EXPECT(error_from(wait).fact("index") == "9");
  wait();

  // A launching thread that never looks must not hide later skips from the others.
  for (int index = 10; index < 50; ++index) {
    cuguard::launch(poke, {cuguard::over(1)}, values, index);
    std::thread([&] { EXPECT(error_from(wait).fact("index") == std::to_string(index)); }).join();
  }
}

// A check in a destructor leaves a skip for later while the stack unwinds, since throwing would terminate the program.
static void unwinding() {
  struct checks_on_exit {
    ~checks_on_exit() { CUGUARD_CHECK(cudaDeviceSynchronize()); }
  };
  cuguard::device_buffer<int> values(4);
  try {
    const checks_on_exit checks;
    cuguard::launch(poke, {cuguard::over(1)}, values, 9);
    throw 1;
  } catch (int) {
    EXPECT(error_from([] { CUGUARD_CHECK(cudaSuccess); }).fact("index") == "9");
  }
}

static void variable_names() {
  const std::size_t perHost = std::size_t{1} << 50;
  void* memory = nullptr;
  EXPECT(!error_from([&] { CUGUARD_CHECK(cudaMalloc(&memory, perHost)); }).fact("total_bytes").empty());
}

int main(int argc, char** argv) {
  return run_guarded(argc, argv,
                     {{"waits", waits}, {"threads", threads}, {"unwinding", unwinding}, {"names", variable_names}});
}
