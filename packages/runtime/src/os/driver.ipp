// Calls a CUDA driver that is already loaded, for code that must not depend on cudart.
#pragma once

#include <dlfcn.h>

#include <cstddef>
#include <cuguard/detail/base/config.hpp>

CUGUARD_DETAIL_COLD_BEGIN

namespace os {

// Before glibc 2.34 these two are in libdl. The references can be weak, because a program that has loaded the driver
// has loaded libdl too.
static decltype(::dlopen) open_library __attribute__((weakref("dlopen")));
static decltype(::dlsym) find_symbol __attribute__((weakref("dlsym")));

// Asks the driver for the free and total memory in this thread's context, and returns its status, which is numbered as
// the runtime's are. This also serves to probe the context: it never starts CUDA or waits, is allowed during a capture,
// and fails if the context is lost.
inline int ask_free_memory(std::size_t& free_bytes, std::size_t& total_bytes) noexcept {
  void* const driver = open_library && find_symbol ? open_library("libcuda.so.1", RTLD_LAZY | RTLD_NOLOAD) : nullptr;
  void* const ask = driver ? find_symbol(driver, "cuMemGetInfo_v2") : nullptr;
  if (!ask) return cudaErrorInitializationError;
  return reinterpret_cast<int (*)(std::size_t*, std::size_t*)>(ask)(&free_bytes, &total_bytes);
}

}  // namespace os

CUGUARD_DETAIL_COLD_END
