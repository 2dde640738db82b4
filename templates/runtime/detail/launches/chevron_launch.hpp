// What the launch macros stand on. `chevrons` is the text that they were given.
#pragma once

#include <utility>

#include "../checks/pending_error.hpp"
#include "../guards/guard_tokens.hpp"
#include "../owners/stream_ref.hpp"
#include "launch_report.hpp"

CUGUARD_DETAIL_BEGIN
namespace detail {

CUGUARD_DETAIL_RAISE void raise_failed_chevrons(cudaError_t code, const char* call, const char* chevrons,
                                                source_location where) {
  report out(error_kind::refused_launch, look_up(code), where);
  if (describe_outside_cause(out, call, false)) out.raise();
  text kernel;
  add_name_before_chevrons(chevrons, kernel);
  out.fact("kernel", "%s", kernel.c_str());
  out.line("the launch %.1000s was refused", chevrons);
  describe_unseen_refusal(out);
  out.raise();
}

// CUDA keeps only the latest error, so a refusal cannot be told from an earlier failure with the same status. The one
// status that is common to both, cudaErrorInvalidValue, is cleared for the launch and made pending again after it.
CUGUARD_DETAIL_LOCAL cudaError_t set_aside_pending_error() noexcept {
  const cudaError_t earlier = cudaPeekAtLastError();
  return earlier == cudaErrorInvalidValue ? cudaGetLastError() : earlier;
}

CUGUARD_DETAIL_COLD void restore_pending_error(cudaError_t earlier) noexcept {
  if (earlier != cudaErrorInvalidValue || cudaPeekAtLastError() != cudaSuccess) return;
  (void)cudaRuntimeGetVersion(nullptr);  // fails with that status, and does nothing else
}

// The status of a launch that was made after `earlier` was pending. If the pending error has not changed, it stays. A
// lost context, or a CUDA that cannot start, has failed this launch too.
CUGUARD_DETAIL_COLD cudaError_t launch_status_after(cudaError_t earlier) noexcept {
  if (earlier == cudaErrorInvalidValue) return cudaGetLastError();
  int device = 0;
  const bool is_unchanged = cudaPeekAtLastError() == earlier;
  return is_unchanged && !look_up(earlier).fatal && cudaGetDevice(&device) == cudaSuccess ? cudaSuccess
                                                                                          : cudaGetLastError();
}

enum class when_pending { fail, launch_anyway };

// A temporary that is made before the launch's arguments are evaluated, and lives until the end of the statement.
class chevron_launch {
 public:
  // `stream` is null if it is not known.
  template <file_finder File = this_file>
  CUGUARD_DETAIL_MAY_FAIL chevron_launch(cudaStream_t stream, const char* chevrons, source_location where,
                                         when_pending choice = when_pending::fail)
      : chevrons_(chevrons), where_(where) {
    if (choice == when_pending::fail) require_nothing_pending(chevrons, where);
    locate_launch(launch_, launch_kind::chevrons, stream);
    outer_token_ = std::exchange(chevron_token, launch_token(launch_.context, nullptr, chevrons, where));
    start_unseen_launch(launch_, launch_kind::chevrons, stream, where, chevrons, File());
    if (choice == when_pending::launch_anyway) earlier_ = set_aside_pending_error();
  }
  chevron_launch(const chevron_launch&) = delete;

  CUGUARD_DETAIL_LOCAL ~chevron_launch() {
    if (has_ended_) return;
    chevron_token = outer_token_;
    end_launch(launch_, cudaErrorUnknown);  // an argument threw
    restore_pending_error(earlier_);
  }

  // Its argument is there to hold the launch, which the language evaluates after this object is made.
  CUGUARD_DETAIL_MAY_FAIL CUGUARD_DETAIL_LOCAL void check_launch(int) {
    has_ended_ = true;
    chevron_token = outer_token_;
    const cudaError_t code = earlier_ == cudaSuccess ? cudaGetLastError() : launch_status_after(earlier_);
    const cudaError_t fault = end_launch(launch_, code);
    if (code != cudaSuccess) raise_failed_chevrons(code, chevrons_, chevrons_, where_);
    if (fault != cudaSuccess) raise_failed_chevrons(fault, traced_wait, chevrons_, where_);
    if (earlier_ != cudaSuccess) restore_pending_error(earlier_);
  }

 private:
  const char* chevrons_;
  source_location where_;
  guard_token outer_token_;
  launch_in_progress launch_;
  cudaError_t earlier_ = cudaSuccess;
  bool has_ended_ = false;
};

}  // namespace detail
CUGUARD_DETAIL_END
