// Writes the report for a launch that failed.
#pragma once

#include <cuguard/detail/launches/launch_call.hpp>

#include "../record/recording.ipp"
#include "../reporting/built_code.ipp"
#include "../reporting/driver_log.ipp"
#include "../reporting/module.ipp"
#include "launch_limits.ipp"

CUGUARD_DETAIL_COLD_BEGIN

// How far a launch got. `malformed` means that cuguard rejected it, and `refused` that CUDA did. `failed_when_traced`
// means that it was queued, and the wait that CUGUARD_TRACE=sync adds then failed.
struct launch_outcome {
  enum { done, error_was_pending, malformed, refused, failed_when_traced } how;
  cudaError_t code;
};

// Looks up an outcome's status. Only a launch that CUDA refused has left its status pending, so only that is cleared.
// Any other pending error stays for the next check.
inline status_entry status_of(launch_outcome outcome) noexcept {
  return outcome.how == outcome.refused ? consume_status(outcome.code) : look_up(outcome.code);
}

inline void add_extents(report& out, const char* name, const extents& shape) noexcept {
  const int shown = shape.axis[2].bits != 1 ? 3 : shape.axis[1].bits != 1 ? 2 : 1;
  out.current_line().add(", %s ", name);
  for (int axis = 0; axis < shown; ++axis) {
    out.current_line().add("%s%s%llu", axis > 0 ? "x" : "", shape.axis[axis].sign(), shape.axis[axis].magnitude());
  }
}

inline void describe_out_of_range_argument(report& out, const launch_call& call, const char* kernel) noexcept {
  text parameter, value;
  if (call.out_of_range->name) parameter.add("%s", call.out_of_range->name);
  if (!call.out_of_range->name) parameter.add("%td", call.out_of_range - call.arguments + 1);
  add_value(*call.out_of_range, value);
  out.kind = error_kind::bad_argument;
  out.line("argument %s of %s does not fit its parameter", parameter.c_str(), kernel);
  out.line("%s is %s, and the parameter is %s integer of %u bits",
           call.out_of_range->name ? call.out_of_range->name : "it", value.c_str(),
           call.out_of_range_is_signed ? "a signed" : "an unsigned", call.out_of_range_bits);
  out.fact("parameter", "%s", parameter.c_str());
  out.fact("value", "%s", value.c_str());
  describe_refusal(out);
}

// Adds the last lines of a refusal's report: the status and its source, the driver's logged reason, and the remedy.
inline void describe_status(report& out, const char* source, const text& logged, const char* remedy) noexcept {
  out.line("status    %s (%d), from %s", out.entry.name, out.entry.code, source);
  if (!logged.empty()) out.line("driver    %s", logged.c_str());
  if (!logged.empty()) out.fact("driver_log", "%s", logged.c_str());
  if (*remedy) out.line("%s", remedy);
}

// Writes the whole report for a failed launch or node update. `function` is the CUDA function that was called, and
// `action` is the report's word for it.
inline void describe_failed_launch(report& out, const launch_call& call, launch_outcome outcome,
                                   const char* function = "cudaLaunchKernel", const char* action = "launch") noexcept {
  text logged, name, subject, phrase;
  if (outcome.how == outcome.refused) add_logged_reason(outcome.code, logged);  // before anything else can fail
  if (outcome.how == outcome.failed_when_traced) function = traced_wait;
  if (outcome.how >= outcome.refused && describe_outside_cause(out, function, false)) return;

  add_kernel_name(call.kernel, name);
  if (name.empty() && call.name) name.add("%s", call.name);
  subject.add("%s%s", name.empty() ? "a kernel" : "kernel ", name.c_str());
  phrase.add("the %s of %s", action, subject.c_str());
  if (outcome.how == outcome.error_was_pending) return describe_pending_error(out, phrase.c_str());
  if (!name.empty()) out.fact("kernel", "%s", name.c_str());
  if (call.out_of_range) return describe_out_of_range_argument(out, call, subject.c_str());

  const launch_request& request = call.request;
  out.line("%s was refused", phrase.c_str());
  limit_finder limits(out, call.kernel, request);
  const bool explained = describe_missing_code(out, call.kernel, limits.remedy) || limits.describe();
  out.place("at", request.where);
  if (!has_negative_count(request)) add_extents(out, "grid", request.grid);
  add_extents(out, "block", request.block);
  if (request.has_cluster) add_extents(out, "cluster", request.cluster);
  if (call.name) describe_arguments(out, {nullptr, call.arguments, call.arguments + call.argument_count, nullptr});
  describe_status(out, outcome.how == outcome.malformed ? "cuguard, before any launch" : function, logged,
                  explained || !limits.remedy.empty() ? limits.remedy.c_str() : out.entry.advice);
}

// Completes the report for a refused launch whose configuration cuguard could not see. The caller writes the headline.
inline void describe_opaque_refusal(report& out) noexcept {
  text logged, remedy;
  add_logged_reason(out.entry.code, logged);
  describe_missing_code(out, &module_reader, remedy);
  out.place("at", out.where);
  describe_status(out, "cudaGetLastError", logged, remedy.empty() ? out.entry.advice : remedy.c_str());
}

inline failure* failed_launch(const launch_call& call, launch_outcome outcome) noexcept {
  report out(error_kind::refused_launch, status_of(outcome), call.request.where);
  describe_failed_launch(out, call, outcome);
  return out.finish();
}

CUGUARD_DETAIL_COLD_END
