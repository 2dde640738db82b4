// What a guard does on the host, and the tokens of the views that the host makes.
#pragma once

#ifndef __CUDACC_RTC__

#include "../base/integer.hpp"
#include "stop_message.hpp"

CUGUARD_DETAIL_BEGIN
namespace detail {

// The token of the context that was set up last. It is for views that the host makes from a plain pointer.
CUGUARD_DETAIL_LOCAL guard_token latest_token = 0;

// Set while CUGUARD_LAUNCH evaluates its arguments, so that the views made there know their launch.
CUGUARD_DETAIL_LOCAL thread_local guard_token chevron_token = 0;

// The token for a view that the host is making, given its buffer's token if it has one. Makes no CUDA call.
CUGUARD_DETAIL_LOCAL guard_token view_token(guard_token of_buffer) noexcept {
  if (chevron_token) return chevron_token;
  return of_buffer ? of_buffer : __atomic_load_n(&latest_token, __ATOMIC_ACQUIRE);
}

// The C library's function behind assert.
[[noreturn]] void fail_host_assertion(const char* text, const char* file, unsigned line, const char* function) noexcept
    __asm__("__assert_fail");

// The fallback for a file that includes only device.cuh, which has no code to throw with: a failed guard on the host
// fails an assertion. host_violation.hpp, which cuguard.cuh includes, adds an overload that takes a `policy*` and so is
// the better match.
[[noreturn]] CUGUARD_DETAIL_LOCAL void raise_violation(const void*, const violation& found, const char* message,
                                                       const call_site& at) noexcept {
  char text[stop_message_capacity];
  write_stop_message(text, found, message);
  fail_host_assertion(text, at.file, static_cast<unsigned>(at.line), at.function);
}

// Calls raise_violation. This is a template so that the overload is chosen at the end of the file, whatever the order
// of its includes.
template <class Policy = policy>
[[noreturn, gnu::always_inline]] inline void fail_on_host(const violation& found, const char* message,
                                                          const call_site& at) {
  raise_violation(static_cast<Policy*>(nullptr), found, message, at);
}

}  // namespace detail
CUGUARD_DETAIL_END

#endif
