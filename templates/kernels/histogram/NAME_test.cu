#include "NAME.cuh"

#include "kernel_test.hpp"

// `expected_bin` is the CPU's way to the same bins.
template <class T, class ExpectedBin>
static void NAME_check(const std::vector<T>& values, T low, T high, unsigned bins, ExpectedBin expected_bin) {
  const auto device_values = kernel_test::to_device(values);
  auto counts = kernel_test::poisoned<unsigned long long>(bins);
  const cuguard::stream stream;
  ::NAME<T>(device_values, counts, stream, NAME_even_bins<T>(low, high, bins));

  std::vector<unsigned long long> expected(bins);
  for (const T value : values) ++expected.at(static_cast<std::size_t>(expected_bin(value)));
  kernel_test::expect(counts, stream, [&](std::size_t bin) { return expected[bin]; });
}

template <class T>
static void NAME_check_integers(std::size_t n, std::size_t bins) {
  const auto count = static_cast<unsigned>(bins);
  NAME_check<T>(kernel_test::random_values<T>(n, 1, 2 * count), 0, static_cast<T>(2 * count), count,
                [](T value) { return value / 2; });
}

int main(int argc, char** argv) {
  const auto usual = [] {
    for (const std::size_t n : kernel_test::sizes) {
      NAME_check<float>(kernel_test::random_values<float>(n, 1), 0, 1, 64, [](double value) { return value * 64; });
      NAME_check_integers<std::uint8_t>(n, 101);
    }
    for (const std::size_t bins : {std::size_t{1}, NAME_most_shared_bins, NAME_most_shared_bins + 1}) {
      NAME_check_integers<int>(100'003, bins);
    }
    // Values at the ends of the range, and integers that a real could not tell apart.
    NAME_check<float>({-1, std::nextafter(1.0f, 0.0f)}, -1, 1, 100, [](float value) { return value < 0 ? 0 : 99; });
    constexpr std::int64_t low = -(std::int64_t{1} << 60);
    NAME_check<std::int64_t>({low, low + 1, low + 65}, low, low + 66, 66,
                             [](std::int64_t value) { return value - low; });
  };
  return kernel_test::run(argc, argv, usual, [] { NAME_check_integers<std::uint8_t>(kernel_test::large_size, 101); });
}
