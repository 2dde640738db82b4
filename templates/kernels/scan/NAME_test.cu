#include "NAME.cuh"

#include "kernel_test.hpp"

// Associative, but not commutative.
struct NAME_latest_nonzero {
  __host__ __device__ int operator()(int a, int b) const { return b != 0 ? b : a; }
};

template <class T, class Op = NAME_add>
static void NAME_check(std::size_t n, Op op = {}) {
  const auto in = kernel_test::random_values<T>(n, 1, 4);
  const auto device_in = kernel_test::to_device(in);
  auto out = kernel_test::poisoned<T>(n), scratch = kernel_test::poisoned<T>(NAME_scratch_size(n));
  const cuguard::stream stream;
  ::NAME<T>(device_in, out, scratch, stream, T{}, op);

  kernel_test::exact<T> total{};
  kernel_test::expect(out, stream, [&](std::size_t i) { return total = op(total, kernel_test::exact<T>{in[i]}); });
}

int main(int argc, char** argv) {
  const auto usual = [] {
    for (const std::size_t n : kernel_test::sizes) {
      NAME_check<float>(n);
      NAME_check<int>(n, NAME_latest_nonzero());
    }
    for (const std::size_t n : {NAME_tile - 1, NAME_tile, NAME_tile + 1, NAME_tile * NAME_tile + 1}) {
      NAME_check<std::uint8_t>(n);
    }
  };
  return kernel_test::run(argc, argv, usual, [] { NAME_check<std::uint8_t>(kernel_test::large_size); });
}
