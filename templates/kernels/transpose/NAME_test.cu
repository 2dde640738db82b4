#include "NAME.cuh"

#include "kernel_test.hpp"

template <class T>
static void NAME_check(std::size_t rows, std::size_t columns, std::size_t padding) {
  const std::size_t pitch = columns + padding;
  const auto in = kernel_test::random_values<T>(rows * pitch, 1);
  const auto device_in = kernel_test::to_device(in);
  auto out = kernel_test::poisoned<T>(columns * rows);
  const cuguard::stream stream;
  ::NAME<T>({device_in, rows, columns, cuguard::pitch_elements(pitch)}, {out, columns, rows}, stream);
  kernel_test::expect(out, stream, [&](std::size_t i) { return in[i % rows * pitch + i / rows]; }, 0);
}

int main(int argc, char** argv) {
  return kernel_test::run(argc, argv, [] {
    for (const auto [rows, columns] : kernel_test::shapes) {
      NAME_check<float>(rows, columns, 0);
      NAME_check<double>(rows, columns, 3);
    }
  });
}
