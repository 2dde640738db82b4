#pragma once

#include <cstddef>
#include <type_traits>

#include "diagnosis.hpp"
#include "result.hpp"

CUGUARD_DETAIL_BEGIN

namespace detail {
template <class Status, std::size_t Count>
struct status_set {
  Status members[Count];
};
}  // namespace detail

/// Several statuses of one library, for CUGUARD_CHECK_ALLOW.
template <class Status, class... More>
constexpr detail::status_set<Status, 1 + sizeof...(More)> any_of(Status first, More... more) noexcept {
  return {{first, more...}};
}

namespace detail {

template <class Status>
constexpr bool require_status() noexcept {
  static_assert(library<Status>::known,
                "a check takes a call that returns cudaError_t, or the status of a library whose header in "
                "<cuguard/api/> is included");
  return library<Status>::known;
}

template <class Status>
CUGUARD_DETAIL_RAISE void raise_failed_call(Status code, const char* call, source_location where) {
  report out(error_kind::failed_call, library<Status>::take(code), where);
  describe_failed_call<Status>(out, call);
  out.raise();
}

template <class Status>
CUGUARD_DETAIL_COLD result return_failed_call(Status code, const char* call, source_location where) {
  report out(error_kind::failed_call, library<Status>::take(code), where);
  describe_failed_call<Status>(out, call);
  return result_of(out);
}

// False if the skipped accesses have turned out to be for another wait. `waiter` is 0 to take any.
CUGUARD_DETAIL_COLD bool ask_for_skips(report& out, const char* call, guard_token waiter) noexcept {
  const record_reader* const reader = find_reader();
  return reader && reader->describe_skips(out, call, waiter);
}

CUGUARD_DETAIL_MAY_FAIL CUGUARD_DETAIL_COLD void raise_any_skips(const char* call, source_location where,
                                                                 guard_token waiter) {
  report out(error_kind::out_of_bounds, look_up(cudaErrorInvalidValue), where);
  if (ask_for_skips(out, call, waiter)) out.raise();
}

CUGUARD_DETAIL_COLD result return_any_skips(const char* call, source_location where) {
  report out(error_kind::out_of_bounds, look_up(cudaErrorInvalidValue), where);
  return ask_for_skips(out, call, 0) ? result_of(out) : result();
}

// For after a wait has succeeded.
CUGUARD_DETAIL_MAY_FAIL CUGUARD_DETAIL_LOCAL void require_nothing_skipped(const char* call, source_location where,
                                                                          guard_token waiter = 0) {
  if (has_skips()) raise_any_skips(call, where, waiter);
}

// Every library's status for success is 0.
template <bool IsWait = false, class Status>
CUGUARD_DETAIL_MAY_FAIL CUGUARD_DETAIL_LOCAL void check([[maybe_unused]] Status code, [[maybe_unused]] const char* call,
                                                        [[maybe_unused]] source_location where) {
  if constexpr (require_status<Status>()) {
    if (code != Status{}) raise_failed_call(code, call, where);
    if constexpr (IsWait) require_nothing_skipped(call, where);
  }
}

// A check sees only the text of its call. That is enough to know one wait, after which no launch is a suspect.
constexpr bool is_device_wait(const char* call, const char* wait = "cudaDeviceSynchronize()") noexcept {
  return *call == *wait && (*call == '\0' || is_device_wait(call + 1, wait + 1));
}

constexpr bool calls(const char* call, const char* function) noexcept {
  while (*call == ':') ++call;
  while (*function != '\0' && *call == *function) ++call, ++function;
  return *function == '\0' && (*call == '(' || *call == ' ');
}

// The calls after which a program takes results to be ready.
constexpr bool is_wait(const char* call) noexcept {
  return calls(call, "cudaDeviceSynchronize") || calls(call, "cudaStreamSynchronize") ||
         calls(call, "cudaEventSynchronize") || calls(call, "cudaMemcpy");
}

struct any_call {
  template <class Status>
  CUGUARD_DETAIL_TRIVIAL static Status ended(Status code) noexcept {
    return code;
  }
};

template <bool IsDeviceWait>
using call_bracket = std::conditional_t<IsDeviceWait, device_wait, any_call>;

template <bool IsWait = false, class Status>
[[nodiscard]] CUGUARD_DETAIL_LOCAL result attempt([[maybe_unused]] Status code, [[maybe_unused]] const char* call,
                                                  [[maybe_unused]] source_location where) {
  if constexpr (require_status<Status>()) {
    if (code != Status{}) return return_failed_call(code, call, where);
    if constexpr (IsWait) {
      if (has_skips()) return return_any_skips(call, where);
    }
  }
  return {};
}

template <class Allowed, std::size_t Count, class Status>
CUGUARD_DETAIL_MAY_FAIL CUGUARD_DETAIL_LOCAL Status check_allowing(const status_set<Allowed, Count>& allowed,
                                                                   Status code, const char* call,
                                                                   source_location where) {
  static_assert(std::is_same_v<Allowed, Status>, "an allowed status must be of the type that the call returns");
  if constexpr (require_status<Status>() && std::is_same_v<Allowed, Status>) {
    if (code == Status{}) return code;
    for (const Status member : allowed.members) {
      if (member == code && !library<Status>::take(code).fatal) return code;
    }
    raise_failed_call(code, call, where);
  }
  return code;
}

template <class Allowed, class Status>
CUGUARD_DETAIL_MAY_FAIL CUGUARD_DETAIL_LOCAL Status check_allowing(Allowed allowed, Status code, const char* call,
                                                                   source_location where) {
  return check_allowing(::cuguard::any_of(allowed), code, call, where);
}

}  // namespace detail

CUGUARD_DETAIL_END
