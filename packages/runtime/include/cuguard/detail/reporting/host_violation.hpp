// Makes a guard that fails on the host follow the failure policy. Without this header, it fails an assertion.
#pragma once

#include "../views/host_guard.hpp"
#include "raise.hpp"

CUGUARD_DETAIL_BEGIN
namespace detail {

CUGUARD_DETAIL_API failure* host_violation(const violation& found, const char* message, const call_site& at) noexcept;

[[noreturn, gnu::cold]] CUGUARD_DETAIL_MAY_FAIL void raise_violation(policy*, const violation& found,
                                                                     const char* message, const call_site& at) {
  raise_failure(host_violation(found, message, at));
}

}  // namespace detail
CUGUARD_DETAIL_END
