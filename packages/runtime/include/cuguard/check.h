// Status checks for C99. C++ that includes this gets check.hpp.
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

/// Evaluates a CUDA call once. Unless it succeeded, prints a report and aborts, or calls cuguard_on_failure.
#define CUGUARD_CHECK(...)                                                                                        \
  ((void)cuguard_detail_check(CUGUARD_DETAIL_LOOK_UP(__VA_ARGS__), 0, (int)(__VA_ARGS__), #__VA_ARGS__, __FILE__, \
                              __LINE__))

/// Like CUGUARD_CHECK, but lets one status pass, and gives the call's status as an int.
#define CUGUARD_CHECK_ALLOW(allowed, ...)                                                                     \
  cuguard_detail_check(CUGUARD_DETAIL_LOOK_UP(__VA_ARGS__), (int)(allowed), (int)(__VA_ARGS__), #__VA_ARGS__, \
                       __FILE__, __LINE__)

/// Evaluates a CUDA call once, and gives a cuguard_result, whatever the policy.
#define CUGUARD_TRY(...) \
  cuguard_detail_attempt(CUGUARD_DETAIL_LOOK_UP(__VA_ARGS__), (int)(__VA_ARGS__), #__VA_ARGS__, __FILE__, __LINE__)

#endif
