#include <cuguard/api/cusparse.hpp>

#include "library_scenario.hpp"

namespace checked = cuguard::checked;

static void body(mistake made) {
  const auto sparse = cuguard::owned::cusparseCreate();
  int version = 0;
  if (made == mistake::in_wrapper) checked::cusparseGetVersion(sparse, nullptr);      // @cusparse_wrapper
  if (made == mistake::in_macro) CUGUARD_CHECK(cusparseGetVersion(sparse, nullptr));  // @cusparse_macro
  checked::cusparseGetVersion(sparse, &version);
  const auto empty = cuguard::owned::cusparseCreateConstDnVec(0, nullptr, CUDA_R_32F);
  EXPECT(empty && version == CUSPARSE_VERSION);
}

int main(int argc, char** argv) { return run_library<body>(argc, argv); }
