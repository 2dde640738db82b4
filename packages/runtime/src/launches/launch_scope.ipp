// Starts and ends a launch_scope, and reports what failed inside it.
#pragma once

#include <cuguard/detail/launches/scope_state.hpp>
#include <exception>
#include <utility>

#include "../reporting/checks.ipp"
#include "foreign_refusals.ipp"
#include "launch_report.ipp"

CUGUARD_DETAIL_COLD_BEGIN

// Returns the report as a failure. A destructor that runs during unwinding cannot throw, so there the report is logged
// instead, and the result is null.
inline failure* finish_or_log(const report& out, bool in_destructor) noexcept {
  if (!in_destructor || std::uncaught_exceptions() == 0) return out.finish();
  out.log();
  return nullptr;
}

inline failure* failed_scope(const scope_state& scope, cudaError_t code, const char* call,
                             bool in_destructor) noexcept {
  report out(error_kind::refused_launch, look_up(code), scope.where);
  if (!describe_outside_cause(out, call, false)) {
    out.line("a launch or an unchecked call failed inside a launch_scope");
    describe_opaque_refusal(out);
  }
  return finish_or_log(out, in_destructor);
}

// Reports a launch that another module made inside the scope, and that the driver's log shows was refused.
inline failure* failed_in_library(const scope_state& scope, bool in_destructor) noexcept {
  report out(error_kind::refused_launch, look_up(static_cast<cudaError_t>(scope.foreign.code)), scope.where);
  if (!describe_outside_cause(out, "a launch inside this launch_scope", false)) {
    out.line("a launch in %s was refused inside a launch_scope", scope.foreign.library);
    out.place("at", scope.where);
    describe_status(out, "the driver's log", text().add("%s", scope.foreign.reason), out.entry.advice);
  }
  return finish_or_log(out, in_destructor);
}

CUGUARD_DETAIL_COLD_END

CUGUARD_DETAIL_SOURCE_BEGIN

inline failure* begin_scope(scope_state& scope, source_file* file) noexcept {
  if (failure* const found = check_nothing_pending("this launch_scope", scope.where)) return found;
  locate_launch(scope.launch, record_for_new_work(), launch_kind::scope, scope.stream);
  start_opaque_launch(scope.launch, launch_kind::scope, scope.stream, scope.where, nullptr, file);
  if (scope.launch.record) watch_for_refusals(scope.foreign, *scope.launch.record);
  return nullptr;
}

inline failure* end_scope(scope_state& scope, bool in_destructor) noexcept {
  if (std::exchange(scope.has_ended, true)) return nullptr;
  stop_watching(scope.foreign);
  const cudaError_t code = cudaGetLastError();
  const cudaError_t fault = end_launch(scope.launch, code);
  if (CUGUARD_DETAIL_RARELY(code != cudaSuccess))
    return failed_scope(scope, code, "the check at the end of this launch_scope", in_destructor);
  if (CUGUARD_DETAIL_RARELY(fault != cudaSuccess)) {
    // A check inside the scope may have thrown this fault already, and be the reason that the scope ends.
    const bool is_known = std::uncaught_exceptions() > 0 && __atomic_load_n(&loss_was_reported, __ATOMIC_RELAXED);
    return is_known ? nullptr : failed_scope(scope, fault, traced_wait, in_destructor);
  }
  return CUGUARD_DETAIL_RARELY(scope.foreign.code != 0) ? failed_in_library(scope, in_destructor) : nullptr;
}

CUGUARD_DETAIL_SOURCE_END
