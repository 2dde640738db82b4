// Finds a kernel's name from its address.
#pragma once

#include <cstdio>
#include <cstring>

#include "../failure/statuses.ipp"
#include "../os/modules.ipp"

CUGUARD_DETAIL_BEGIN
namespace detail {

#if !CUGUARD_DETAIL_HAS_GPU
constexpr auto ask_kernel_name = cudaFuncGetName;
#elif CUDART_VERSION >= 12030
// The reference is weak, because a module may be loaded beside a runtime from before CUDA 12.3, which lacks this. The
// driver's own function is no substitute: it needs a handle that a lost context no longer gives out.
cudaError_t ask_kernel_name(const char**, const void*) __asm__("cudaFuncGetName") __attribute__((weak));
#else
constexpr cudaError_t (*ask_kernel_name)(const char**, const void*) = nullptr;
#endif

}  // namespace detail
CUGUARD_DETAIL_END

CUGUARD_DETAIL_COLD_BEGIN

// Appends a signature's name alone: "void ns::scale<float>(float*, int)" gives "ns::scale<float>".
inline void add_bare_name(const char* signature, text& name) noexcept {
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

// Appends the name of one of this module's kernels, even in a lost context. Appends nothing if the toolkit, the runtime
// or the driver is older than CUDA 12.3.
inline void add_kernel_name(const void* kernel, text& name) noexcept {
  auto ask = ask_kernel_name;
  if (!ask) return;
  const char* symbol = nullptr;
  const cudaError_t result = ask(&symbol, kernel);
  if (result != cudaSuccess) return clear_pending_error(result);
  text signature;
  os::demangle(symbol, signature);
  add_bare_name(signature.c_str(), name);
}

// Like add_kernel_name, but writes to a plain buffer, so that another module's copy of cuguard can call it.
inline void copy_kernel_name(const void* kernel, char* name, std::size_t capacity) noexcept {
  text found;
  add_kernel_name(kernel, found);
  std::snprintf(name, capacity, "%s", found.c_str());
}

// Appends a kernel's name through `name_kernel`, the copy_kernel_name of the module that owns the kernel.
inline void add_name_from(decltype(&copy_kernel_name) name_kernel, const void* kernel, text& name) noexcept {
  char found[512];
  name_kernel(kernel, found, sizeof found);
  name.add("%s", found);
}

CUGUARD_DETAIL_COLD_END
