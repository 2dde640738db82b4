// The two halves of CUGUARD_LAUNCH. `chevrons` is the text that it was given.
#pragma once

#include <utility>

#include "guard_tokens.hpp"
#include "pending_error.hpp"

CUGUARD_DETAIL_BEGIN
namespace detail {

// A temporary that is made before the launch's arguments are evaluated, and lives until the end of the statement.
class chevron_launch {
 public:
  CUGUARD_DETAIL_MAY_FAIL CUGUARD_DETAIL_LOCAL chevron_launch(const char* chevrons, source_location where) {
    require_nothing_pending(chevrons, where);
    outer_token_ = std::exchange(chevron_token, launch_token(nullptr, chevrons, where));
  }

  CUGUARD_DETAIL_LOCAL ~chevron_launch() { chevron_token = outer_token_; }

 private:
  guard_token outer_token_;
};

CUGUARD_DETAIL_RAISE void raise_refused_chevrons(cudaError_t code, const char* chevrons, source_location where) {
  report out(error_kind::refused_launch, look_up(code), where);
  if (describe_outside_cause(out, chevrons, false)) out.raise();
  text kernel;
  add_name_before_chevrons(chevrons, kernel);
  out.fact("kernel", "%s", kernel.c_str());
  out.line("the launch %.1000s was refused", chevrons);
  describe_unseen_refusal(out);
  out.raise();
}

CUGUARD_DETAIL_MAY_FAIL CUGUARD_DETAIL_LOCAL void check_chevrons(const char* chevrons, source_location where) {
  const cudaError_t code = cudaGetLastError();
  if (code != cudaSuccess) raise_refused_chevrons(code, chevrons, where);
}

}  // namespace detail
CUGUARD_DETAIL_END
