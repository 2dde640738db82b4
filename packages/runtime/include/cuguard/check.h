// Status checks for C99. When C++ code includes this header, it gets check.hpp instead.
#pragma once

#ifdef __cplusplus
#include "check.hpp"
#elif defined(CUGUARD_CPU)
#error "C is GPU-only: -DCUGUARD_CPU needs C++"
#else

#include "detail/base/hide_user_macros.h"

#include "detail/reporting/c_checks.h"
#include "detail/reporting/c_libraries.h"

#include "detail/base/restore_user_macros.h"

/// Evaluates a CUDA call once. If the call fails, this prints a report and aborts; under the handler policy it calls
/// cuguard_on_failure first. The call must return a cudaError_t, or the status of a library whose header in api/ is
/// included. NDEBUG changes nothing.
///
///   CUGUARD_CHECK(cudaSetDevice(0));
#define CUGUARD_CHECK(...)                                                                                        \
  ((void)cuguard_detail_check(CUGUARD_DETAIL_LOOK_UP(__VA_ARGS__), 0, (int)(__VA_ARGS__), #__VA_ARGS__, __FILE__, \
                              __LINE__))

/// Like CUGUARD_CHECK, but lets the status `allowed` pass, and returns the call's status as an int. An allowed status
/// is not left pending. A status that means the context is lost always fails.
#define CUGUARD_CHECK_ALLOW(allowed, ...)                                                                     \
  cuguard_detail_check(CUGUARD_DETAIL_LOOK_UP(__VA_ARGS__), (int)(allowed), (int)(__VA_ARGS__), #__VA_ARGS__, \
                       __FILE__, __LINE__)

/// Evaluates a CUDA call once, and returns a cuguard_result. It never aborts or calls the handler, whatever the policy.
///
///   const cuguard_result result = CUGUARD_TRY(cudaMalloc(&memory, bytes));
///   if (result.code != 0) cuguard_print(&result, stderr);
#define CUGUARD_TRY(...) \
  cuguard_detail_attempt(CUGUARD_DETAIL_LOOK_UP(__VA_ARGS__), (int)(__VA_ARGS__), #__VA_ARGS__, __FILE__, __LINE__)

#endif
