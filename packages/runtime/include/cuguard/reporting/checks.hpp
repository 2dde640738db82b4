// The macros that check the status of a CUDA call.
#pragma once

#include <cstddef>
#include <type_traits>

#include "../detail/failure/process_state.hpp"
#include "../detail/reporting/failed_call.hpp"
#include "../detail/reporting/raise.hpp"
#include "result.hpp"

/// Evaluates a CUDA call once, and fails unless it succeeded: by default, by throwing cuguard::error. It also fails for
/// an access that a guard has skipped. The call returns a cudaError_t, or the status of a library whose header in api/
/// is included. NDEBUG changes nothing.
///
///   CUGUARD_CHECK(cudaSetDevice(0));
#define CUGUARD_CHECK(...) ::cuguard::detail::check_users_call((__VA_ARGS__), #__VA_ARGS__, CUGUARD_DETAIL_HERE)

/// Like CUGUARD_CHECK, but lets one status or cuguard::any_of(several) pass, and returns the call's status.
/// An allowed status is not left pending. A status that means the context is lost always fails.
///
///   const bool is_idle = CUGUARD_CHECK_ALLOW(cudaErrorNotReady, cudaStreamQuery(stream)) == cudaSuccess;
#define CUGUARD_CHECK_ALLOW(allowed, ...) \
  ::cuguard::detail::check_allowing((allowed), (__VA_ARGS__), #__VA_ARGS__, CUGUARD_DETAIL_HERE)

/// Like CUGUARD_CHECK, but returns a cuguard::result in place of failing, whatever the policy.
#define CUGUARD_TRY(...) ::cuguard::detail::attempt((__VA_ARGS__), #__VA_ARGS__, CUGUARD_DETAIL_HERE)

CUGUARD_DETAIL_BEGIN

namespace detail {
template <class Status, std::size_t Count>
struct status_set {
  Status members[Count];
};
}  // namespace detail

/// Lists several statuses of one library, for CUGUARD_CHECK_ALLOW to let pass.
template <class Status, class... More>
constexpr detail::status_set<Status, 1 + sizeof...(More)> any_of(Status first, More... more) noexcept {
  return {{first, more...}};
}

namespace detail {

// Returns a failure for the accesses that guards have skipped, or null if this check has none to report. `stream_id`
// names the stream that the caller waited for, or is 0 to take the skips of every stream.
CUGUARD_DETAIL_API failure* take_skip_failure(const char* call, source_location where,
                                              unsigned long long stream_id) noexcept;

// Like take_skip_failure, but returns null while an exception unwinds the stack. A check in a destructor must not throw
// then for something that its own call did not do, so the skip is left for a later check.
CUGUARD_DETAIL_API failure* take_skip_failure_to_raise(const char* call, source_location where,
                                                       unsigned long long stream_id) noexcept;

// These mark an allowed status as handled. They return false if it means that the context is lost.
CUGUARD_DETAIL_API bool allow_runtime_status(cudaError_t code) noexcept;
CUGUARD_DETAIL_API bool allow_status(const status_entry& status) noexcept;

template <class Status>
constexpr bool assert_is_status() noexcept {
  static_assert(library<Status>::known,
                "a check takes a call that returns cudaError_t, or the status of a library whose header in "
                "<cuguard/api/> is included");
  return library<Status>::known;
}

template <class Status>
[[noreturn, gnu::cold]] CUGUARD_DETAIL_MAY_FAIL void raise_failed_call(Status code, const char* call,
                                                                       source_location where) {
  raise_failure(failed_call(code, call, where));
}

[[gnu::cold]] CUGUARD_DETAIL_MAY_FAIL void raise_any_skips(const char* call, source_location where) {
  raise_if_failed(take_skip_failure_to_raise(call, where, 0));
}

// Raises any skipped access. Call it after a successful call that may have waited for a kernel.
CUGUARD_DETAIL_MAY_FAIL void require_nothing_skipped(const char* call, source_location where) {
  if (may_have_skips()) raise_any_skips(call, where);
}

// Raises a failure for a bad status, without looking for skipped accesses. Success is 0 in every library.
template <class Status>
CUGUARD_DETAIL_MAY_FAIL void check([[maybe_unused]] Status code, [[maybe_unused]] const char* call,
                                   [[maybe_unused]] source_location where) {
  if constexpr (assert_is_status<Status>()) {
    if (code != Status{}) raise_failed_call(code, call, where);
  }
}

// The functions from here on implement the macros. The user's call may have been a wait, which its status does not
// reveal, so they also look for skipped accesses after a success.
template <class Status>
CUGUARD_DETAIL_MAY_FAIL void check_users_call(Status code, const char* call, source_location where) {
  check(code, call, where);
  require_nothing_skipped(call, where);
}

template <class Status>
[[nodiscard]] CUGUARD_DETAIL_LOCAL result attempt([[maybe_unused]] Status code, const char* call,
                                                  source_location where) {
  if constexpr (assert_is_status<Status>()) {
    if (code != Status{}) return result_of(failed_call(code, call, where));
  }
  if (may_have_skips()) return result_of(take_skip_failure(call, where, 0));
  return {};
}

template <class Status>
CUGUARD_DETAIL_LOCAL bool can_allow(Status code) noexcept {
  if constexpr (std::is_same_v<Status, cudaError_t>) {
    return allow_runtime_status(code);
  } else {
    return allow_status(library<Status>::look_up(code));
  }
}

template <class Allowed, std::size_t Count, class Status>
CUGUARD_DETAIL_MAY_FAIL Status check_allowing(const status_set<Allowed, Count>& allowed, Status code, const char* call,
                                              source_location where) {
  static_assert(std::is_same_v<Allowed, Status>, "an allowed status must be of the type that the call returns");
  if constexpr (assert_is_status<Status>() && std::is_same_v<Allowed, Status>) {
    if (code == Status{}) return require_nothing_skipped(call, where), code;
    for (const Status member : allowed.members) {
      if (member == code && can_allow(code)) return code;
    }
    raise_failed_call(code, call, where);
  }
  return code;
}

template <class Allowed, class Status>
CUGUARD_DETAIL_MAY_FAIL Status check_allowing(Allowed allowed, Status code, const char* call, source_location where) {
  return check_allowing(::cuguard::any_of(allowed), code, call, where);
}

}  // namespace detail

CUGUARD_DETAIL_END
