// Checks the 16-bit conversions against the toolkit's, and the atomics and views of 16-bit numbers on the host.
#include <cuda_bf16.h>
#include <cuda_fp16.h>

#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <cuguard/device.cuh>
#include <random>
#include <thread>
#include <vector>

#define EXPECT(...) ((__VA_ARGS__) ? (void)0 : (std::printf("line %d: %s\n", __LINE__, #__VA_ARGS__), std::exit(1)))

using namespace cuguard;
using detail::same_bits;

template <class T>
static void converts_as_the_toolkit_does() {
  const auto rounds = [](float value) {
    const T ours = detail::float_to_half<T>(value);
    EXPECT(std::isnan(value) ? std::isnan(float(ours))
                             : same_bits<unsigned short>(ours) == same_bits<unsigned short>(T(value)));
  };
  const auto with_bits = [](unsigned bits) { return same_bits<T>(static_cast<unsigned short>(bits)); };
  for (unsigned bits = 0; bits <= 0xffff; ++bits) {
    const float exact = with_bits(bits), ours = detail::half_to_float(with_bits(bits));
    EXPECT(std::isnan(exact) ? std::isnan(ours) : same_bits<unsigned>(ours) == same_bits<unsigned>(exact));
    const float tie = exact / 2 + float(with_bits(bits + 1)) / 2;
    for (const float value : {exact, tie, std::nextafter(tie, 0.0f), std::nextafter(tie, 2 * tie)}) rounds(value);
  }
  for (const float near_overflow : {65519.996f, 65520.0f, 65536.0f, 3.4e38f}) rounds(near_overflow);
  std::mt19937 random(1);
  for (int i = 0; i < 200000; ++i) rounds(same_bits<float>(static_cast<unsigned>(random())));
}

template <class T, class Pair>
static void updates_atomically() {
  // AddressSanitizer would notice an access that is wider than the last element.
  std::vector<T> x{T(0.0f), T(5.0f), T(-5.0f), T(42.0f), T(0.0f)};
  Pair pair(T(0.0f), T(0.0f));
  std::vector<std::thread> threads;
  for (int first = 0; first < 4; ++first) {
    threads.emplace_back([&, first] {
      for (int id = first; id < 256; id += 4) {
        atomic_add(x[0], 1.0f);
        atomic_min(x[1], static_cast<float>(-id));
        atomic_max(x[2], static_cast<float>(id));
        atomic_add(x[4], -0.5f);
        atomic_add(pair, Pair(T(1.0f), T(-0.5f)));
      }
    });
  }
  for (std::thread& each : threads) each.join();
  EXPECT(std::vector<float>(x.begin(), x.end()) == std::vector<float>{256, -255, 255, 42, -128});
  EXPECT(float(pair.x) == 256 && float(pair.y) == -128);

  EXPECT(float(atomic_exchange(x[3], 7.0f)) == 42 && float(atomic_max(x[3], NAN)) == 7);
  EXPECT(float(atomic_compare_exchange(x[3], 6.0f, 1.0f)) == 7 && float(x[3]) == 7);
  EXPECT(float(atomic_compare_exchange(x[3], 7.0f, 1.0f)) == 7 && float(x[3]) == 1);
  EXPECT(float(atomic_exchange(pair, Pair(x[3], x[3])).y) == -128 && float(pair.y) == 1);

  const packet<Pair> pairs{pair, Pair(x[0], x[1])};
  packet<Pair> copy = pairs;
  EXPECT(float(copy[0].x) == 1 && float(copy[1].y) == -255 && float(copy[3].x) == 0);
  copy = packet<Pair>{};
  EXPECT(float(copy[1].y) == 0);
}

static void views_as_narrower_types() {
  float values[6] = {1};
  const span<const float> all(values);
  const auto halves = view_as<__nv_bfloat16>(all);
  static_assert(std::is_same_v<decltype(halves), const span<const __nv_bfloat16>>);
  EXPECT(halves.size() == 12 && float(halves[1]) == 1);
  EXPECT(view_as<int>(all).size() == 6 && view_as_truncated<char>(all).size() == 24);
  const auto bytes = view_as<char>(span2d<float>(values, 2, 2, pitch_elements(3)));
  EXPECT(bytes.rows() == 2 && bytes.columns() == 8 && &bytes(1, 0) == reinterpret_cast<char*>(values + 3));
}

int main() {
  converts_as_the_toolkit_does<__half>();
  converts_as_the_toolkit_does<__nv_bfloat16>();
  updates_atomically<__half, __half2>();
  updates_atomically<__nv_bfloat16, __nv_bfloat162>();
  views_as_narrower_types();
  std::puts("passed");
}
