// Times a passing check. The call is to an empty function in place of the driver's, so that nothing hides the cost.
#include <cstdlib>
#include <cuguard/api/driver.hpp>

#include "rounds.hpp"

__attribute__((noipa)) CUresult cuMemsetD32Async(CUdeviceptr, unsigned, std::size_t, CUstream) { return CUDA_SUCCESS; }

[[noreturn]] __attribute__((cold, noinline)) static void fail(CUresult status, const char* file, int line) {
  std::fprintf(stderr, "%s:%d: status %d\n", file, line, static_cast<int>(status));
  std::abort();
}

int main(int argc, char**) {
  const CUdeviceptr memory = static_cast<CUdeviceptr>(argc) << 12;
  const std::size_t count = static_cast<std::size_t>(argc);
  const auto by_hand = [=] {
    const CUresult status = cuMemsetD32Async(memory, 0, count, nullptr);
    if (status != CUDA_SUCCESS) fail(status, __FILE__, __LINE__);
  };
  const auto returning = [=] {
    if (!CUGUARD_TRY(cuMemsetD32Async(memory, 0, count, nullptr))) fail(CUDA_ERROR_UNKNOWN, __FILE__, __LINE__);
  };
  time_rounds({make_way("hand-written if", by_hand), make_way("hand-written if again (control)", [=] { by_hand(); }),
               make_way("CUGUARD_CHECK", [=] { CUGUARD_CHECK(cuMemsetD32Async(memory, 0, count, nullptr)); }),
               make_way("CUGUARD_TRY", returning),
               make_way("cuguard::checked", [=] { cuguard::checked::cuMemsetD32Async(memory, 0, count, nullptr); })},
              600, 200'000, [] {});
}
