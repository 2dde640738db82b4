#include "NAME.cuh"

#include "kernel_test.hpp"

struct NAME_least {
  __host__ __device__ int operator()(int a, int b) const { return a < b ? a : b; }
};

// With an offset, the values are not aligned for packets.
template <class T, class Op = NAME_add>
static void NAME_check(std::size_t n, std::size_t offset, T identity = {}, Op op = {}) {
  const auto values = kernel_test::random_values<T>(offset + n, 1, 1'000'000);
  const auto device_values = kernel_test::to_device(values);
  auto result = kernel_test::poisoned<T>(1), scratch = kernel_test::poisoned<T>(NAME_scratch_size);
  const cuguard::stream stream;
  ::NAME<T>(device_values.view().subspan(offset), result, scratch, stream, identity, op);

  kernel_test::exact<T> expected = identity;
  for (std::size_t i = 0; i < n; ++i) expected = op(expected, kernel_test::exact<T>{values[offset + i]});
  kernel_test::expect(result, stream, [&](std::size_t) { return expected; });
}

int main(int argc, char** argv) {
  const auto usual = [] {
    for (const std::size_t n : kernel_test::sizes) {
      NAME_check<float>(n, 0);
      NAME_check<unsigned>(n, 1);
      NAME_check<int>(n, 0, 1 << 30, NAME_least());
    }
  };
  return kernel_test::run(argc, argv, usual, [] { NAME_check<unsigned>(kernel_test::large_size, 1); });
}
