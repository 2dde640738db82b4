#include "saxpy.hpp"

#include <cmath>
#include <cstdio>
#include <random>
#include <vector>

#include "run_on_gpu.hpp"

static bool matches_reference(std::size_t n) {
  const float a = 1.5f;
  std::mt19937 random(1);
  std::uniform_real_distribution<float> values(-1.0f, 1.0f);
  std::vector<float> x(n), y(n), result(n);
  for (float& value : x) value = values(random);
  for (float& value : y) value = values(random);

  cuguard::stream stream;
  cuguard::device_buffer<float> device_x(n), device_y(n);
  device_x.copy_from_async(x, stream);
  device_y.copy_from_async(y, stream);
  saxpy(a, device_x, device_y, stream);
  device_y.copy_to_async(result, stream);
  stream.synchronize();

  for (std::size_t i = 0; i < n; ++i) {
    const double expected = double{a} * x[i] + y[i];
    if (!(std::abs(result[i] - expected) <= 1e-6)) {  // written this way round so that NaN fails
      std::printf("size %zu, element %zu: %s gave %g, and the reference %g\n", n, i, backend_name, result[i], expected);
      return false;
    }
  }
  return true;
}

static int test() {
  int failures = 0;
  for (std::size_t n : {0, 1, 31, 32, 33, 255, 256, 257, 1'000'003}) failures += !matches_reference(n);
  return failures == 0 ? 0 : 1;
}

int main() { return run_on_gpu(test); }
