// Times a passing check. The call is to an empty function in place of the driver's, so that nothing hides the cost.
#include <cstdlib>
#include <cuguard/api/driver.hpp>
#include <utility>

#include "rounds.hpp"

__attribute__((noipa)) CUresult cuMemsetD32Async(CUdeviceptr, unsigned, std::size_t, CUstream) { return CUDA_SUCCESS; }

[[noreturn]] __attribute__((cold, noinline)) static void fail(CUresult status, const char* file, int line) {
  std::fprintf(stderr, "%s:%d: status %d\n", file, line, static_cast<int>(status));
  std::abort();
}

// Each instantiation has lambdas of its own, and so a copy of every loop.
template <int Copy>
std::vector<way> copy_of_ways(CUdeviceptr memory, std::size_t count) {
  const auto by_hand = [=] {
    const CUresult status = cuMemsetD32Async(memory, 0, count, nullptr);
    if (status != CUDA_SUCCESS) fail(status, __FILE__, __LINE__);
  };
  const auto returning = [=] {
    if (!CUGUARD_TRY(cuMemsetD32Async(memory, 0, count, nullptr))) fail(CUDA_ERROR_UNKNOWN, __FILE__, __LINE__);
  };
  return {make_way("hand-written if", by_hand), make_way("hand-written if again (control)", [=] { by_hand(); }),
          make_way("CUGUARD_CHECK", [=] { CUGUARD_CHECK(cuMemsetD32Async(memory, 0, count, nullptr)); }),
          make_way("CUGUARD_TRY", returning),
          make_way("cuguard::checked", [=] { cuguard::checked::cuMemsetD32Async(memory, 0, count, nullptr); })};
}

// On some processors the same loop takes three times as long at one address as at another. So each round of a way runs
// its next copy, and the median leaves the unlucky ones out.
template <int... Copy>
std::vector<way> ways_over_copies(std::integer_sequence<int, Copy...>, CUdeviceptr memory, std::size_t count) {
  const std::vector<std::vector<way>> copies{copy_of_ways<Copy>(memory, count)...};
  std::vector<way> ways = copies.front();
  for (std::size_t row = 0; row < ways.size(); ++row) {
    ways[row].run_batch = [copies, row, round = std::size_t{0}](int batch) mutable {
      copies[round++ % copies.size()][row].run_batch(batch);
    };
  }
  return ways;
}

int main(int argc, char**) {
  const CUdeviceptr memory = static_cast<CUdeviceptr>(argc) << 12;
  const std::size_t count = static_cast<std::size_t>(argc);
  time_rounds(ways_over_copies(std::make_integer_sequence<int, 15>{}, memory, count), 600, 200'000, [] {});
}
