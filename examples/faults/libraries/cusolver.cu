#include <cuguard/api/cusolver.hpp>
#include <cuguard/cuguard.cuh>

#include "library_scenario.hpp"

namespace checked = cuguard::checked;

static void body(mistake made) {
  const auto dn = cuguard::owned::cusolverDnCreate();
  const auto low = CUBLAS_FILL_MODE_LOWER;
  int n = 0;
  checked::cusolverDnSpotrf_bufferSize(dn, low, 1, nullptr, 1, &n);
  cuguard::device_buffer<float> matrix(1), workspace(n + 1);
  cuguard::device_buffer<int> outcome(1);
  float *a = matrix.data(), *w = workspace.data(), value[] = {9};
  int* i = outcome.data();
  matrix.copy_from(value);
  if (made == mistake::in_wrapper) checked::cusolverDnSpotrf(dn, low, -1, a, 1, w, n, i);      // @cusolver_wrapper
  if (made == mistake::in_macro) CUGUARD_CHECK(cusolverDnSpotrf(dn, low, -1, a, 1, w, n, i));  // @cusolver_macro
  checked::cusolverDnSpotrf(dn, low, 1, a, 1, w, n, i);
  matrix.copy_to(value);
  EXPECT(value[0] > 2.99f && value[0] < 3.01f);
}

int main(int argc, char** argv) { return run_library<body>(argc, argv); }
