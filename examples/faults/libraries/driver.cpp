#include <cuguard/api/driver.hpp>

#include "library_scenario.hpp"

namespace checked = cuguard::checked;

static void body(mistake made) {
  checked::cuInit(0);
  CUcontext context = nullptr;
  checked::cuDevicePrimaryCtxRetain(&context, 0);
  checked::cuCtxSetCurrent(context);
  const auto module =
      cuguard::owned::cuModuleLoadData(".version 7.0\n.target sm_75\n.address_size 64\n.entry add() { ret; }");
  CUfunction kernel = nullptr;
  if (made == mistake::in_wrapper) checked::cuModuleGetFunction(&kernel, module, "sub");      // @driver_wrapper
  if (made == mistake::in_macro) CUGUARD_CHECK(cuModuleGetFunction(&kernel, module, "sub"));  // @driver_macro
  checked::cuModuleGetFunction(&kernel, module, "add");

  // These three are macros for functions that end in _v2.
  const auto memory = cuguard::owned::cuMemAlloc(sizeof(int));
  checked::cuMemsetD32(memory, 42, 1);
  int value = 0;
  checked::cuMemcpyDtoH(&value, memory, sizeof value);
  EXPECT(value == 42 && checked::cuStreamQuery(nullptr) == CUDA_SUCCESS);

  const cuguard::result result = CUGUARD_TRY(cuMemFree(memory + 1));
  EXPECT(!result && result.error().status() == CUDA_ERROR_INVALID_VALUE);
  EXPECT(result.error().status() != cudaErrorInvalidValue);  // the same number, from another library
}

int main(int argc, char** argv) { return run_library<body>(argc, argv); }
