// Makes a call of any runtime function that the backend lacks fail to compile, with a message that says why.
#pragma once

#include "types.hpp"

CUDA_ON_CPU_BEGIN

struct gpu_only {
  template <class... Arguments>
  cudaError_t operator()(Arguments&&...) const {
    static_assert(sizeof...(Arguments) > 99, "this CUDA function is GPU-only: -DCUGUARD_CPU does not support it");
    return cudaErrorNotSupported;
  }
};

namespace api {
#include "gpu_only_functions.hpp"
}

CUDA_ON_CPU_END
