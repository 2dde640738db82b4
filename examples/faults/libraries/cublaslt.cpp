#include <cuguard/api/cublaslt.hpp>

#include "library_scenario.hpp"

namespace checked = cuguard::checked;

static void body(mistake made) {
  const auto layout = cuguard::owned::cublasLtMatrixLayoutCreate(CUDA_R_32F, 4, 4, 4);
  const auto count = CUBLASLT_MATRIX_LAYOUT_BATCH_COUNT;
  int n = 3;
  if (made == mistake::in_wrapper)
    checked::cublasLtMatrixLayoutSetAttribute(layout, count, &n, 1);  // @cublaslt_wrapper
  if (made == mistake::in_macro)
    CUGUARD_CHECK(cublasLtMatrixLayoutSetAttribute(layout, count, &n, 1));  // @cublaslt_macro
  const auto handle = cuguard::owned::cublasLtCreate();
  checked::cublasLtMatrixLayoutSetAttribute(layout, count, &n, sizeof n);
  int stored = 0;
  checked::cublasLtMatrixLayoutGetAttribute(layout, count, &stored, sizeof stored, nullptr);
  EXPECT(handle && stored == 3);
}

int main(int argc, char** argv) { return run_library<body>(argc, argv); }
