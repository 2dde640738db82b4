#include "NAME.cuh"

#include "kernel_test.hpp"

// Weighs each neighbour differently, so that no two can be swapped unnoticed.
struct NAME_lopsided {
  __host__ __device__ int operator()(int centre, int north, int south, int west, int east) const {
    return centre + 2 * north + 3 * south + 5 * west + 7 * east;
  }
};

template <class T, class Rule>
static void NAME_check(std::size_t rows, std::size_t columns, std::size_t padding, Rule rule) {
  const std::size_t pitch = columns + padding;
  const auto in = kernel_test::random_values<T>(rows * pitch, 1);
  const auto before = kernel_test::random_values<T>(rows * columns, 2);
  const auto device_in = kernel_test::to_device(in);
  auto out = kernel_test::to_device(before);
  const cuguard::stream stream;
  ::NAME<T>({device_in, rows, columns, cuguard::pitch_elements(pitch)}, {out, rows, columns}, stream, rule);

  kernel_test::expect(out, stream, [&](std::size_t i) {
    const std::size_t y = i / columns, x = i % columns, at = y * pitch + x;
    if (y == 0 || x == 0 || y == rows - 1 || x == columns - 1) return before[i];
    return rule(in[at], in[at - pitch], in[at + pitch], in[at - 1], in[at + 1]);
  });
}

int main(int argc, char** argv) {
  return kernel_test::run(argc, argv, [] {
    for (const auto [rows, columns] : kernel_test::shapes) {
      NAME_check<float>(rows, columns, 0, NAME_diffuse());
      NAME_check<int>(rows + 2, columns + 2, 3, NAME_lopsided());
    }
  });
}
