// Puts a launch that did not happen into words.
#pragma once

#include "diagnosis.hpp"
#include "kernel_name.hpp"
#include "launch_limits.hpp"

CUGUARD_DETAIL_BEGIN
namespace detail {

struct launch_outcome {
  enum { done, error_was_pending, malformed, refused } how;
  cudaError_t code;
};

CUGUARD_DETAIL_COLD void add_extents(report& out, const char* name, const extents& shape) noexcept {
  const int shown = shape.axis[2].bits != 1 ? 3 : shape.axis[1].bits != 1 ? 2 : 1;
  out.rest().add(", %s ", name);
  for (int axis = 0; axis < shown; ++axis) {
    out.rest().add("%s%s%llu", axis > 0 ? "x" : "", shape.axis[axis].sign(), shape.axis[axis].magnitude());
  }
}

constexpr const char* not_a_kernel =
    "The runtime knows no such kernel. Pass a __global__ function, from the library that defines it.";

// A generated launcher gives `known_name`, for when the runtime has none, and `details`.
CUGUARD_DETAIL_COLD void describe_failed_launch(report& out, const void* kernel, const launch_request& request,
                                                launch_outcome outcome, const char* known_name,
                                                const call_details* details) noexcept {
  const bool was_pending = outcome.how == outcome.error_was_pending;
  if (!was_pending && describe_outside_cause(out, "cudaLaunchKernel", false)) return;

  text name, phrase;
  add_kernel_name(kernel, name);
  if (name.empty() && known_name) name.add("%s", known_name);
  phrase.add("the launch of %s%s", name.empty() ? "a kernel" : "kernel ", name.c_str());
  if (was_pending) return describe_pending_error(out, phrase.c_str());

  if (!name.empty()) out.fact("kernel", "%s", name.c_str());
  out.line("%s was refused", phrase.c_str());
  const launch_limits limits = query_limits(kernel);
  const bool explained = describe_broken_limit(out, request, limits);
  out.place("at", request.where);
  if (!request.count.negative()) add_extents(out, "grid", request.grid);
  add_extents(out, "block", request.block);
  if (details) details->describe(out, *details);
  out.line("status    %s (%d), from %s", out.entry.name, out.entry.code,
           outcome.how == outcome.malformed ? "cuguard, before any launch" : "cudaLaunchKernel");
  if (!explained) out.line("%s", limits.is_no_kernel ? not_a_kernel : out.entry.advice);
}

}  // namespace detail
CUGUARD_DETAIL_END
