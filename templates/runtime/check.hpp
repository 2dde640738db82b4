// Status checks for host C++. Needs the CUDA runtime's headers, but not nvcc.
#pragma once

#include "detail/base/hide_user_macros.h"

#include "detail/checks/check.hpp"
#include "detail/checks/error.hpp"

#include "detail/base/restore_user_macros.h"

/// Evaluates a CUDA call once, and fails unless it succeeded: by default, by throwing cuguard::error. NDEBUG changes
/// nothing.
#define CUGUARD_CHECK(...) ::cuguard::detail::check_users_call((__VA_ARGS__), #__VA_ARGS__, CUGUARD_DETAIL_HERE)

/// Like CUGUARD_CHECK, but lets one status or cuguard::any_of(several) pass, and returns the call's status.
/// An allowed status is not left pending. A status that means the context is lost always fails.
#define CUGUARD_CHECK_ALLOW(allowed, ...) \
  ::cuguard::detail::check_allowing((allowed), (__VA_ARGS__), #__VA_ARGS__, CUGUARD_DETAIL_HERE)

/// Evaluates a CUDA call once, and gives a cuguard::result, whatever the policy.
#define CUGUARD_TRY(...) ::cuguard::detail::attempt((__VA_ARGS__), #__VA_ARGS__, CUGUARD_DETAIL_HERE)
