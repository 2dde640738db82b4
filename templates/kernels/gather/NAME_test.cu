#include "NAME.cuh"

#include "kernel_test.hpp"

template <class T, class Index>
static void NAME_check(std::size_t n) {
  const auto source = kernel_test::random_values<T>(n + 5, 1);
  // From back to front, and the first ones at random. More of those would only slow the CPU's reference down.
  std::vector<Index> indices(n);
  for (std::size_t i = 0; i < n; ++i) {
    indices[i] = static_cast<Index>(i > 0 && i < 100'000 ? kernel_test::random_bits(2, i) % source.size() : n + 4 - i);
  }
  const auto device_source = kernel_test::to_device(source);
  const auto device_indices = kernel_test::to_device(indices);
  auto out = kernel_test::poisoned<T>(n);
  const cuguard::stream stream;
  ::NAME<T, Index>(device_source, device_indices, out, stream);
  kernel_test::expect(out, stream, [&](std::size_t i) { return source[static_cast<std::size_t>(indices[i])]; }, 0);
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
