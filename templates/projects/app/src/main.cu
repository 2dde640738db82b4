#include <algorithm>
#include <cstdio>
#include <vector>

#include "run_on_gpu.hpp"
#include "saxpy.hpp"

static int compute() {
  const std::size_t n = 1'000'000;
  cuguard::stream stream;
  cuguard::device_buffer<float> x(n), y(n);
  x.copy_from(std::vector<float>(n, 3.0f));
  y.copy_from(std::vector<float>(n, 1.0f));

  saxpy(2.0f, x, y, stream);
  stream.synchronize();

  std::vector<float> result(n);
  y.copy_to(result);
  const auto right = static_cast<std::size_t>(std::count(result.begin(), result.end(), 7.0f));
  std::printf("2 * 3 + 1 = %g on %s: %zu of %zu elements are right\n", result[0], backend_name, right, n);
  return right == n ? 0 : 1;
}

int main() { return run_on_gpu(compute); }
