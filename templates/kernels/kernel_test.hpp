// What the kernels' tests share: sizes that find edge cases, seeded inputs, and a comparison with the CPU's result.
#pragma once

#include <cmath>
#include <cstdint>
#include <cstdio>
#include <cstring>
#include <cuguard/cuguard.cuh>
#include <type_traits>
#include <vector>

#include "run_on_gpu.hpp"

namespace kernel_test {

// None, one, either side of a warp and of a block, and primes.
constexpr std::size_t sizes[] = {0, 1, 31, 32, 33, 255, 256, 257, 1009, 7919, 1'000'003};

// More than an int can count. A test runs this, alone, when it is given --large, and then needs up to 17 GB.
constexpr std::size_t large_size = (std::size_t{1} << 31) + 11;

struct shape {
  std::size_t rows, columns;
};
constexpr shape shapes[] = {{0, 0},   {0, 5},   {5, 0},   {1, 1},   {1, 257},   {257, 1},   {2, 3},    {3, 3},
                            {31, 33}, {32, 32}, {33, 31}, {63, 65}, {255, 257}, {256, 256}, {509, 131}};

// The same number for the same arguments, on any machine.
inline std::uint64_t random_bits(std::uint64_t seed, std::uint64_t index) {
  std::uint64_t bits = (index + 1 + (seed << 40)) * 0x9e3779b97f4a7c15ull;
  bits = (bits ^ bits >> 31) * 0xd6e8feb86659fd93ull;
  return bits ^ bits >> 32;
}

// Whole numbers below `limit`, or reals from 0 up to 1.
template <class T>
std::vector<T> random_values(std::size_t count, std::uint64_t seed, std::uint32_t limit = 100) {
  std::vector<T> values(count);
  for (std::size_t i = 0; i < count; ++i) {
    const std::uint64_t bits = random_bits(seed, i) >> 32;
    if constexpr (std::is_integral_v<T>) {
      values[i] = static_cast<T>(bits * limit >> 32);
    } else {
      values[i] = static_cast<T>(static_cast<double>(bits >> 8) / (1 << 24));
    }
  }
  return values;
}

// What a reference adds up in, so that its own rounding does not count.
template <class T>
using exact = std::conditional_t<std::is_integral_v<T>, T, double>;

template <class T>
cuguard::device_buffer<T> to_device(const std::vector<T>& values) {
  cuguard::device_buffer<T> buffer(values.size());
  buffer.copy_from(values);
  return buffer;
}

// An output in which an element that was never written shows: all its bits are set, which makes a real NaN.
template <class T>
cuguard::device_buffer<T> poisoned(std::size_t count) {
  cuguard::device_buffer<T> buffer(count);
  if (count > 0) CUGUARD_CHECK(cudaMemset(buffer.data(), 0xff, buffer.size_bytes()));
  cuguard::synchronize(nullptr);
  return buffer;
}

inline int failures = 0;

// Waits for `stream`, and compares each result with `expected(index)`, which is called in order. Integers must be
// equal, and reals within `tolerance` of the expected value, or of 1 if that is more.
template <class T, class Expected>
void expect(const cuguard::device_buffer<T>& results, cudaStream_t stream, Expected expected, double tolerance = 1e-5,
            cuguard::source_location where = cuguard::source_location::current()) {
  cuguard::synchronize(stream, where);
  std::vector<T> found(results.size());
  results.copy_to(found, where);
  for (std::size_t i = 0; i < found.size(); ++i) {
    const auto wanted = expected(i);
    if constexpr (std::is_integral_v<T>) {
      if (found[i] == static_cast<T>(wanted)) continue;
    } else {
      if (std::abs(found[i] - wanted) <= tolerance * std::fmax(1, std::abs(wanted))) continue;  // false for NaN
    }
    std::printf("%s:%d: element %zu of %zu is %.9g, and should be %.9g\n", where.file, where.line, i, found.size(),
                static_cast<double>(found[i]), static_cast<double>(wanted));
    ++failures;
    return;
  }
}

// A test's main function.
inline int run(int argc, char** argv, void (*usual)(), void (*large)() = nullptr) {
  static void (*chosen)();
  chosen = argc == 1 ? usual : argc == 2 && std::strcmp(argv[1], "--large") == 0 ? large : nullptr;
  if (chosen) return run_on_gpu([] { return chosen(), failures == 0 ? 0 : 1; });
  std::fprintf(stderr, "usage: %s%s\n", argv[0], large ? " [--large]" : "");
  return 2;
}

}  // namespace kernel_test
