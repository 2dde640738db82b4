#include "NAME.cuh"

#include "kernel_test.hpp"

template <class T>
static void NAME_check(std::size_t n, unsigned bins) {
  const auto values = kernel_test::random_values<T>(n, 1, bins);
  const NAME_even_bins bin_of{0, std::is_integral_v<T> ? 1.0f : static_cast<float>(bins)};
  const auto device_values = kernel_test::to_device(values);
  auto counts = kernel_test::poisoned<unsigned long long>(bins);
  const cuguard::stream stream;
  ::NAME<T>(device_values, counts, stream, bin_of);

  std::vector<unsigned long long> expected(bins);
  for (const T value : values) ++expected[static_cast<std::size_t>(static_cast<float>(value) * bin_of.bins_per_unit)];
  kernel_test::expect(counts, stream, [&](std::size_t bin) { return expected[bin]; });
}

int main(int argc, char** argv) {
  const auto usual = [] {
    for (const std::size_t n : kernel_test::sizes) {
      NAME_check<float>(n, 64);
      NAME_check<std::uint8_t>(n, 101);
    }
    for (const std::size_t bins : {std::size_t{1}, NAME_most_shared_bins, NAME_most_shared_bins + 1}) {
      NAME_check<int>(100'003, static_cast<unsigned>(bins));
    }
  };
  return kernel_test::run(argc, argv, usual, [] { NAME_check<std::uint8_t>(kernel_test::large_size, 101); });
}
