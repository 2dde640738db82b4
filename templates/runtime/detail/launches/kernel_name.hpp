#pragma once

#include <cstring>

#include "../checks/status.hpp"
#include "../os/launches.hpp"

CUGUARD_DETAIL_BEGIN
namespace detail {

// "void ns::scale<float>(float*, int)" gives "ns::scale<float>".
CUGUARD_DETAIL_COLD void add_bare_name(const char* signature, text& name) noexcept {
  if (std::strncmp(signature, "void ", 5) == 0) signature += 5;
  int length = static_cast<int>(std::strlen(signature));
  if (length > 0 && signature[length - 1] == ')') {
    int depth = 0;
    do {
      --length;
      depth += (signature[length] == ')') - (signature[length] == '(');
    } while (depth > 0 && length > 0);
  }
  name.add("%.*s", length < 500 ? length : 500, signature);
}

// Works in a lost context too. Adds nothing if the toolkit or the driver is older than CUDA 12.3.
CUGUARD_DETAIL_COLD void add_kernel_name([[maybe_unused]] const void* kernel, [[maybe_unused]] text& name) noexcept {
#if CUDART_VERSION >= 12030
  const char* symbol = nullptr;
  const cudaError_t result = cudaFuncGetName(&symbol, kernel);
  if (result != cudaSuccess) return settle(result);
  text signature;
  os::demangle(symbol, signature);
  add_bare_name(signature.c_str(), name);
#endif
}

}  // namespace detail
CUGUARD_DETAIL_END
