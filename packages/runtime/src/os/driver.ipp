// Reaches a driver that is already loaded, for code that must not depend on cudart.
#pragma once

#include <dlfcn.h>

#include <cstddef>
#include <cuguard/detail/base/config.hpp>

CUGUARD_DETAIL_COLD_BEGIN

namespace os {

// Before glibc 2.34 these are in libdl, which any program with a driver in it has loaded.
static decltype(::dlopen) open_library __attribute__((weakref("dlopen")));
static decltype(::dlsym) find_symbol __attribute__((weakref("dlsym")));

// The driver's status for a query of this thread's context, numbered as the runtime's are. It never starts CUDA or
// waits, is allowed during a capture, and fails if the context is lost.
inline int ask_free_memory(std::size_t& free_bytes, std::size_t& total_bytes) noexcept {
  void* const driver = open_library && find_symbol ? open_library("libcuda.so.1", RTLD_LAZY | RTLD_NOLOAD) : nullptr;
  void* const ask = driver ? find_symbol(driver, "cuMemGetInfo_v2") : nullptr;
  if (!ask) return cudaErrorInitializationError;
  return reinterpret_cast<int (*)(std::size_t*, std::size_t*)>(ask)(&free_bytes, &total_bytes);
}

}  // namespace os

CUGUARD_DETAIL_COLD_END
