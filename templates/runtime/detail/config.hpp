#pragma once

#if __cplusplus < 201703L
#error "cuguard needs C++17 or later: pass -std=c++17"
#endif

#include <cuda_runtime_api.h>

#include "version.hpp"

// Code from two versions of cuguard can share a program, because their symbols differ.
#define CUGUARD_DETAIL_BEGIN \
  namespace cuguard {        \
  inline namespace CUGUARD_DETAIL_VERSION_NAMESPACE {
#define CUGUARD_DETAIL_END \
  }                        \
  }

// By default each shared library carries a private copy of cudart, with its own kernels and its own pending error.
// Functions that depend on either are hidden, or the dynamic linker would swap in another library's copy of them.
#define CUGUARD_DETAIL_LOCAL __attribute__((visibility("hidden"))) inline

// For code that is off the path of a passing check or launch. Every file that uses cuguard compiles it again, so it is
// left unoptimised where the compiler allows, which also keeps it out of its callers.
#if defined(__GNUC__) && !defined(__clang__) && !defined(__NVCOMPILER)
#define CUGUARD_DETAIL_COLD __attribute__((cold, optimize("O0"))) CUGUARD_DETAIL_LOCAL
#else
#define CUGUARD_DETAIL_COLD __attribute__((cold)) CUGUARD_DETAIL_LOCAL
#endif

#define CUGUARD_DETAIL_PRINTF(format_at, arguments_at) __attribute__((format(printf, format_at, arguments_at)))

#ifdef __CUDACC__
#define CUGUARD_DETAIL_HOST_DEVICE __host__ __device__
#else
#define CUGUARD_DETAIL_HOST_DEVICE
#endif
