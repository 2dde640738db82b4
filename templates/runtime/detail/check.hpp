#pragma once

#include <cstddef>
#include <type_traits>

#include "diagnosis.hpp"

CUGUARD_DETAIL_BEGIN

namespace detail {
template <std::size_t Count>
struct status_set {
  cudaError_t members[Count];
};
}  // namespace detail

/// Several statuses for CUGUARD_CHECK_ALLOW.
template <class... More>
constexpr detail::status_set<1 + sizeof...(More)> any_of(cudaError_t first, More... more) noexcept {
  return {{first, more...}};
}

namespace detail {

[[noreturn]] CUGUARD_DETAIL_COLD void raise_failed_call(cudaError_t code, const char* call, source_location where) {
  settle(code);
  report out(error_kind::failed_call, code, where);
  describe_failed_call(out, call);
  out.raise();
}

CUGUARD_DETAIL_LOCAL void check(cudaError_t code, const char* call, source_location where) {
  if (code != cudaSuccess) raise_failed_call(code, call, where);
}

template <class NotAStatus>
void check(const NotAStatus&, const char*, source_location) {
  static_assert(!std::is_same_v<NotAStatus, NotAStatus>, "CUGUARD_CHECK takes a call that returns cudaError_t");
}

template <std::size_t Count>
CUGUARD_DETAIL_LOCAL cudaError_t check_allowing(const status_set<Count>& allowed, cudaError_t code, const char* call,
                                                source_location where) {
  if (code == cudaSuccess) return code;
  for (const cudaError_t member : allowed.members) {
    if (member == code && !look_up(code).fatal) {
      settle(code);
      return code;
    }
  }
  raise_failed_call(code, call, where);
}

CUGUARD_DETAIL_LOCAL cudaError_t check_allowing(cudaError_t allowed, cudaError_t code, const char* call,
                                                source_location where) {
  return check_allowing(cuguard::any_of(allowed), code, call, where);
}

}  // namespace detail

CUGUARD_DETAIL_END
