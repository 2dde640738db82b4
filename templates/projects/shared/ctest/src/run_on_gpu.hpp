#pragma once

#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <cuguard/check.hpp>

// Where this build runs its kernels.
#ifdef CUGUARD_CPU
inline constexpr const char* backend_name = "the CPU backend";
#else
inline constexpr const char* backend_name = "the GPU";
#endif

// Runs a program's body, and prints any failure. Exits with 77, which CTest takes as "skipped", if there is no usable
// GPU. Set CUGUARD_REQUIRE_GPU=1 to make that a failure too.
inline int run_on_gpu(int (*body)()) {
  bool has_gpu = false;
  try {
    int devices = 0;
    CUGUARD_CHECK(cudaGetDeviceCount(&devices));
    has_gpu = true;
    return body();
  } catch (const cuguard::error& failure) {
    std::fprintf(stderr, "%s\n", failure.what());
    const char* required = std::getenv("CUGUARD_REQUIRE_GPU");
    return has_gpu || (required && std::strcmp(required, "1") == 0) ? 1 : 77;
  }
}
