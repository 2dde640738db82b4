#include "NAME.cuh"

#include <utility>

#include "kernel_test.hpp"

template <class T, class Index>
static void NAME_check(std::size_t n) {
  const auto values = kernel_test::random_values<T>(n, 1);
  auto expected = kernel_test::random_values<T>(n + 5, 2);
  // From back to front, and the first ones shuffled. More of those would only slow the CPU's reference down.
  std::vector<Index> indices(n);
  for (std::size_t i = 0; i < n; ++i) indices[i] = static_cast<Index>(n + 4 - i);
  for (std::size_t i = 0; i < n && i < 100'000; ++i) std::swap(indices[i], indices[kernel_test::random_bits(3, i) % n]);
  const auto device_values = kernel_test::to_device(values);
  const auto device_indices = kernel_test::to_device(indices);
  auto out = kernel_test::to_device(expected);
  const cuguard::stream stream;
  ::NAME<T, Index>(device_values, device_indices, out, stream);

  for (std::size_t i = 0; i < n; ++i) expected[static_cast<std::size_t>(indices[i])] = values[i];
  kernel_test::expect(out, stream, [&](std::size_t i) { return expected[i]; }, 0);
}

int main(int argc, char** argv) {
  const auto usual = [] {
    for (const std::size_t n : kernel_test::sizes) {
      NAME_check<float, int>(n);
      NAME_check<double, std::int64_t>(n);
    }
  };
  return kernel_test::run(argc, argv, usual, [] { NAME_check<std::uint8_t, unsigned>(kernel_test::large_size); });
}
