// The kernel templates with 16-bit reals, where their own tests have no such case, and the forms that a call may take.
#include <cuda_bf16.h>
#include <cuda_fp16.h>

#include <chrono>

#include "elementwise.cuh"
#include "gather.cuh"
#include "histogram.cuh"
#include "kernel_test.hpp"
#include "matmul.cuh"
#include "reduce.cuh"
#include "scan.cuh"
#include "scatter.cuh"
#include "sliced_job.cuh"
#include "spmv.cuh"
#include "stencil.cuh"
#include "transpose.cuh"

template <class T>
static cuguard::device_buffer<T> holding(const std::vector<float>& values) {
  return kernel_test::to_device(std::vector<T>(values.begin(), values.end()));
}

template <class T>
static void expect(const cuguard::device_buffer<T>& results, std::vector<float> expected,
                   cuguard::source_location where = cuguard::source_location::current()) {
  std::vector<T> found(expected.size());
  results.copy_to(found, where);
  const auto widened = kernel_test::to_device(std::vector<float>(found.begin(), found.end()));
  kernel_test::expect(widened, nullptr, [&](std::size_t i) { return expected[i]; }, 0, where);
}

template <class T>
struct larger {
  __device__ T operator()(T a, T b) const { return a > b ? a : b; }
};

// Nine elements are a packet and one more. Every result is exact in both types.
template <class T>
static void check() {
  const auto in = holding<T>({1, 2, 3, 4, 5, 6, 7, 8, 9});
  const auto indices = kernel_test::to_device(std::vector<int>{1, 2, 3, 4, 5, 6, 7, 8, 0});
  auto out = kernel_test::poisoned<T>(9), scratch = kernel_test::poisoned<T>(reduce_scratch_size);

  elementwise<T>(in, in, out, nullptr);
  expect(out, {2, 4, 6, 8, 10, 12, 14, 16, 18});
  stencil<T>({in, 3, 3}, {out, 3, 3}, nullptr);
  expect(out, {2, 4, 6, 8, 5, 12, 14, 16, 18});
  gather<T, int>(in, indices, out, nullptr);
  expect(out, {2, 3, 4, 5, 6, 7, 8, 9, 1});
  scatter<T, int>(in, indices, out, nullptr);
  expect(out, {9, 1, 2, 3, 4, 5, 6, 7, 8});
  scan<T>(in, out, scratch, nullptr);
  expect(out, {1, 3, 6, 10, 15, 21, 28, 36, 45});
  transpose<T>({in, 3, 3}, {out, 3, 3}, nullptr);
  expect(out, {1, 4, 7, 2, 5, 8, 3, 6, 9});

  cuguard::sliced_job job(out.size(), std::chrono::milliseconds(100));
  while (sliced_job<T>(job, out, 1, nullptr)) {
  }
  expect(out, {6, 21, 36, 11, 26, 41, 16, 31, 46});

  auto two = kernel_test::poisoned<T>(2);
  const auto offsets = kernel_test::to_device(std::vector<int>{0, 5, 9});
  spmv<T, int, int>(offsets, indices, in, in, two, nullptr);
  expect(two, {70, 179});

  auto counts = kernel_test::poisoned<unsigned long long>(2);
  histogram<T>(in, counts, nullptr, histogram_even_bins<T>(0.0f, 16.0f, 2));
  expect(counts, {7, 2});

  // A call that names one type, or none, takes that type for its result, its scratch and its operation.
  auto one = kernel_test::poisoned<T>(1);
  reduce<T>(in, one, scratch, nullptr, T(-1.0f), larger<T>());
  expect(one, {9});
  reduce(in.view(), one.view(), scratch.view(), nullptr);
  expect(one, {45});
  const cuguard::span2d<const T> square(in, 3, 3);
  matmul(square, square, cuguard::span2d<T>(out, 3, 3), nullptr);
  expect(out, {30, 36, 42, 66, 81, 96, 102, 126, 150});
}

// A Node addon instantiates a kernel in this way.
template __global__ void matmul_kernel(cuguard::span2d<const short>, cuguard::span2d<const short>,
                                       cuguard::span2d<short>, unsigned);

int main(int argc, char** argv) {
  return kernel_test::run(argc, argv, [] { check<__half>(), check<__nv_bfloat16>(); });
}
