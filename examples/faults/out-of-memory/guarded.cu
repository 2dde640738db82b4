// An allocation asks for more than there is.
#include <cuguard/api/runtime.hpp>
#include <cuguard/cuguard.cuh>

#include "guarded_scenario.hpp"

constexpr std::size_t too_much = std::size_t{1} << 44;

template <class Allocate>
static void survive(Allocate allocate) {
  try {
    allocate();
    EXPECT(false);
  } catch (const cuguard::out_of_memory_error& failure) {
    std::puts(failure.what());
    EXPECT(failure.kind() == cuguard::error_kind::out_of_memory && !failure.fatal());
    std::size_t free_bytes = 0, total_bytes = 0;
    CUGUARD_CHECK(cudaMemGetInfo(&free_bytes, &total_bytes));
    EXPECT(failure.fact("total_bytes") == std::to_string(total_bytes));
    EXPECT(std::stoull(failure.fact("free_bytes")) <= total_bytes);
  }
  const int values[] = {1, 2};
  cuguard::device_buffer<int>(2).copy_from(values);
}

static void each_form() {
  void* memory = nullptr;
  survive([] { cuguard::device_buffer<char> huge(too_much); });       // @buffer
  survive([&] { cuguard::checked::cudaMalloc(&memory, too_much); });  // @wrapper
  survive([&] { CUGUARD_CHECK(cudaMalloc(&memory, too_much)); });     // @macro
}

int main(int argc, char** argv) {
  return run_guarded(argc, argv,
                     {{"each-form", each_form}, {"healthy", [] { cuguard::device_buffer<char> modest(1 << 20); }}});
}
