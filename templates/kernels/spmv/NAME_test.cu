#include "NAME.cuh"

#include "kernel_test.hpp"

// Each row has from `least` to `most` entries.
template <class T, class Offset, class Column>
static void NAME_check(std::size_t rows, unsigned width, unsigned least, unsigned most) {
  std::vector<Offset> offsets(rows + 1);
  for (std::size_t r = 0; r < rows; ++r) {
    offsets[r + 1] = offsets[r] + static_cast<Offset>(least + kernel_test::random_bits(1, r) % (most - least + 1));
  }
  const auto entries = static_cast<std::size_t>(offsets[rows]);
  const auto columns = kernel_test::random_values<Column>(entries, 2, width);
  const auto values = kernel_test::random_values<T>(entries, 3), x = kernel_test::random_values<T>(width, 4);
  const auto device_offsets = kernel_test::to_device(offsets);
  const auto device_columns = kernel_test::to_device(columns);
  const auto device_values = kernel_test::to_device(values), device_x = kernel_test::to_device(x);
  auto y = kernel_test::poisoned<T>(rows);
  const cuguard::stream stream;
  ::NAME<T, Offset, Column>(device_offsets, device_columns, device_values, device_x, y, stream);

  kernel_test::expect(y, stream, [&](std::size_t r) {
    kernel_test::exact<T> sum{};
    for (auto k = static_cast<std::size_t>(offsets[r]); k < static_cast<std::size_t>(offsets[r + 1]); ++k) {
      sum += values[k] * x[static_cast<std::size_t>(columns[k])];
    }
    return sum;
  });
}

int main(int argc, char** argv) {
  const auto usual = [] {
    for (const std::size_t rows : kernel_test::sizes) NAME_check<float, int, int>(rows, 211, 0, 20);
    NAME_check<int, std::int64_t, std::uint16_t>(33, 1, 0, 0);
    NAME_check<int, std::int64_t, std::uint16_t>(33, 7919, 0, 1000);
  };
  const auto large = [] {
    NAME_check<int, std::int64_t, std::uint16_t>(kernel_test::large_size / 1000 + 1, 7919, 1000, 1001);
  };
  return kernel_test::run(argc, argv, usual, large);
}
