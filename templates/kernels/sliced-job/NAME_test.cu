#include "NAME.cuh"

#include <chrono>

#include "kernel_test.hpp"

// Stops after three slices, and goes on as a new job would after a restart.
template <class T>
static void NAME_check(std::size_t n, unsigned steps) {
  const auto start = kernel_test::random_values<T>(n, 1);
  auto states = kernel_test::to_device(start);
  const cuguard::stream stream;
  const std::chrono::milliseconds budget(100);
  cuguard::sliced_job first(n, budget);
  for (int slice = 0; slice < 3; ++slice) ::NAME<T>(first, states, steps, stream);
  cuguard::sliced_job resumed(n, budget, first.position());
  while (::NAME<T>(resumed, states, steps, stream)) {
  }

  kernel_test::expect(states, stream, [&](std::size_t i) {
    T state = start[i];
    for (unsigned done = 0; done < steps; ++done) state = NAME_step()(state);
    return state;
  });
}

int main(int argc, char** argv) {
  const auto usual = [] {
    for (const std::size_t n : kernel_test::sizes) {
      NAME_check<unsigned>(n, 100);
      NAME_check<double>(n, 10);
    }
  };
  return kernel_test::run(argc, argv, usual, [] { NAME_check<std::uint8_t>(kernel_test::large_size, 2); });
}
