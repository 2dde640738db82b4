#include <cuguard/api/cublas.hpp>
#include <cuguard/cuguard.cuh>

#include "library_scenario.hpp"

namespace checked = cuguard::checked;

static volatile int mode = 7;

static void body(mistake made) {
  const auto blas = cuguard::owned::cublasCreate();
  cuguard::device_buffer<float> x(2);
  const float values[] = {3, 4};
  x.copy_from(values);
  if (made == mistake::in_wrapper)
    checked::cublasSetPointerMode(blas, static_cast<cublasPointerMode_t>(mode));  // @cublas_wrapper
  if (made == mistake::in_macro)
    CUGUARD_CHECK(cublasSetPointerMode(blas, static_cast<cublasPointerMode_t>(mode)));  // @cublas_macro
  float norm = 0;
  checked::cublasSnrm2(blas, 2, x.data(), 1, &norm);
  EXPECT(norm == 5);
}

int main(int argc, char** argv) { return run_library<body>(argc, argv); }
