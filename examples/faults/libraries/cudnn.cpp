#include <cuguard/api/cudnn.hpp>

#include "library_scenario.hpp"

namespace checked = cuguard::checked;

static void body(mistake made) {
  const auto x = cuguard::owned::cudnnCreateTensorDescriptor();
  const auto order = CUDNN_TENSOR_NCHW;
  const auto type = CUDNN_DATA_FLOAT;
  if (made == mistake::in_wrapper) checked::cudnnSetTensor4dDescriptor(x, order, type, 1, -2, 3, 4);  // @cudnn_wrapper
  if (made == mistake::in_macro)
    CUGUARD_CHECK(cudnnSetTensor4dDescriptor(x, order, type, 1, -2, 3, 4));  // @cudnn_macro
  const auto handle = cuguard::owned::cudnnCreate();
  checked::cudnnSetTensor4dDescriptor(x, order, type, 1, 2, 3, 4);
  std::size_t bytes = 0;
  checked::cudnnGetTensorSizeInBytes(x, &bytes);
  EXPECT(handle && bytes == 96);
}

int main(int argc, char** argv) { return run_library<body>(argc, argv); }
