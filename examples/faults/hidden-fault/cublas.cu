// A kernel faults, and the next thing to notice is a library, whose own status says nothing of that.
#include <cuguard/api/cublas.hpp>
#include <cuguard/cuguard.cuh>

#include "fault_kernels.cuh"
#include "guarded_scenario.hpp"

__global__ void poke(cuguard::span<float> values, int index) {
  values[index] = 3;  // @access
}

template <class Launch>
static void norm_after(Launch launch) {
  cublasHandle_t blas = nullptr;
  CUGUARD_CHECK(cublasCreate(&blas));
  static auto& x = *new cuguard::device_buffer<float>(1);
  float norm = 0;
  CUGUARD_CHECK(cublasSnrm2(blas, 1, x.data(), 1, &norm));  // loads its kernels
  launch(x);
  CUGUARD_CHECK(cublasSnrm2(blas, 1, x.data(), 1, &norm));  // @norm
  EXPECT(norm == 3);
}

static void raw() {
  norm_after([](auto&) { cuguard::launch(store, {cuguard::over(1)}, wild, 1); });  // @raw
}

static void guarded(int index) {
  const cuguard::launch_config one{cuguard::grid(1), cuguard::block(1)};  // @guarded
  norm_after([&](auto& x) { cuguard::launch(poke, one, x, index); });
}

int main(int argc, char** argv) {
  return run_guarded(argc, argv, {{"raw", raw}, {"guarded", [] { guarded(1); }}, {"healthy", [] { guarded(0); }}});
}
