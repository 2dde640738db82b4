#include "NAME.cuh"

#include "kernel_test.hpp"

template <class T>
static void NAME_check(std::size_t rows, std::size_t columns, std::size_t depth, std::size_t padding) {
  const std::size_t pitch = depth + padding;
  const auto a = kernel_test::random_values<T>(rows * pitch, 1), b = kernel_test::random_values<T>(depth * columns, 2);
  const auto device_a = kernel_test::to_device(a), device_b = kernel_test::to_device(b);
  auto c = kernel_test::poisoned<T>(rows * columns);
  const cuguard::stream stream;
  ::NAME<T>({device_a, rows, depth, cuguard::pitch_elements(pitch)}, {device_b, depth, columns}, {c, rows, columns},
            stream);

  kernel_test::expect(c, stream, [&](std::size_t i) {
    kernel_test::exact<T> sum{};
    for (std::size_t k = 0; k < depth; ++k) sum += a[i / columns * pitch + k] * b[k * columns + i % columns];
    return sum;
  });
}

int main(int argc, char** argv) {
  return kernel_test::run(argc, argv, [] {
    for (const auto [rows, columns] : kernel_test::shapes) {
      for (const unsigned depth : {0, 1, 16, 37}) NAME_check<float>(rows, columns, depth, 0);
      NAME_check<int>(rows, columns, 15, 3);
    }
    NAME_check<float>(67, 61, 257, 0);
  });
}
