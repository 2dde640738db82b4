// Delivers a failure to the program, as the policy of this file says. Only this inline code depends on the policy, so
// one build of cuguard.cpp serves files of every policy.
#pragma once

#include "../../failure/error.hpp"
#include "../../failure/fatal_error.hpp"
#include "../../failure/out_of_memory_error.hpp"
#include "../failure/failure.hpp"

CUGUARD_DETAIL_BEGIN
namespace detail {

// Each of these takes ownership of the failure, and adds it to the report file.
#ifdef __cpp_exceptions
[[noreturn]] CUGUARD_DETAIL_API void throw_failure(failure* found);
#endif
[[noreturn]] CUGUARD_DETAIL_API void abort_with_failure(failure* found) noexcept;
CUGUARD_DETAIL_API error error_for_handler(failure* found);

// Prints a report, and aborts.
[[noreturn]] CUGUARD_DETAIL_API void abort_with_message(const char* message) noexcept;

// Throws, aborts or calls the handler, as this file's policy says.
[[noreturn, gnu::cold]] CUGUARD_DETAIL_MAY_FAIL void raise_failure(failure* found) {
#if defined(CUGUARD_DETAIL_THROWS)
  throw_failure(found);
#elif defined(CUGUARD_DETAIL_HANDLES)
  const error handled = error_for_handler(found);
  ::cuguard::on_failure(handled);
  abort_with_message(handled.what());
#else
  abort_with_failure(found);
#endif
}

// Raises the failure that a function in src returned. Those functions return null on success.
CUGUARD_DETAIL_MAY_FAIL void raise_if_failed(failure* found) {
  if (found) raise_failure(found);
}

}  // namespace detail
CUGUARD_DETAIL_END
