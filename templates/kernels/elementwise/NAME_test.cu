#include "NAME.cuh"

#include "kernel_test.hpp"

// With an offset, the first input is not aligned for packets.
template <class T>
static void NAME_check(std::size_t n, std::size_t offset) {
  const auto a = kernel_test::random_values<T>(offset + n, 1), b = kernel_test::random_values<T>(n, 2);
  const auto device_a = kernel_test::to_device(a), device_b = kernel_test::to_device(b);
  auto out = kernel_test::poisoned<T>(n);
  const cuguard::stream stream;
  ::NAME<T>(device_a.view().subspan(offset), device_b, out, stream);
  kernel_test::expect(out, stream, [&](std::size_t i) { return a[offset + i] + b[i]; });
}

int main(int argc, char** argv) {
  const auto usual = [] {
    for (const std::size_t n : kernel_test::sizes) {
      NAME_check<float>(n, 0);
      NAME_check<float>(n, 1);
      NAME_check<std::uint8_t>(n, 0);
    }
  };
  return kernel_test::run(argc, argv, usual, [] { NAME_check<std::uint8_t>(kernel_test::large_size, 1); });
}
