// What a guard does on the host.
#pragma once

#include "../base/integer.hpp"
#include "../checks/diagnosis.hpp"
#include "guard_mode.hpp"
#include "violation_report.hpp"

CUGUARD_DETAIL_BEGIN
namespace detail {

CUGUARD_DETAIL_RAISE void raise_violation(const violation& found, const char* message, const call_site& at) {
  report out(error_kind::out_of_bounds, look_up(cudaErrorInvalidValue), {at.file, at.line});
  out.line("%s in host function %s", found.type.headline(), at.function);
  describe_violation(out, found, message);
  out.fact("function", "%s", at.function);
  out.fact("file", "%s", at.file);
  out.fact("line", "%d", at.line);
  raise_refusal(out);
}

}  // namespace detail
CUGUARD_DETAIL_END
