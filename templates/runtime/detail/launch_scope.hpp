#pragma once

#include <cstddef>
#include <exception>
#include <utility>

#include "pending_error.hpp"
#include "stream_ref.hpp"

CUGUARD_DETAIL_BEGIN

/// Reports launches that were refused, and calls that failed unchecked, on this thread during its life. It throws from
/// its destructor, or logs if an exception is already on its way. It never synchronises.
class launch_scope {
 public:
  /// Throws if an error is already pending.
  [[nodiscard]] CUGUARD_DETAIL_MAY_FAIL
      CUGUARD_DETAIL_LOCAL explicit launch_scope(detail::stream_ref stream,
                                                 source_location where = source_location::current())
      : stream_(stream.handle), where_(where) {
    detail::require_nothing_pending("this launch_scope", where);
  }

  /// For work on the default stream.
  template <class Default = detail::default_stream>
  [[nodiscard]] CUGUARD_DETAIL_MAY_FAIL CUGUARD_DETAIL_LOCAL launch_scope(
      source_location where = source_location::current())
      : launch_scope(Default::get(), where) {}

  launch_scope(const launch_scope&) = delete;
  launch_scope& operator=(const launch_scope&) = delete;

  CUGUARD_DETAIL_MAY_FAIL CUGUARD_DETAIL_LOCAL ~launch_scope() noexcept(false) { end(true); }

  /// Checks now, and throws on a failure. The destructor then does nothing.
  CUGUARD_DETAIL_MAY_FAIL CUGUARD_DETAIL_LOCAL void finish() { end(false); }

  /// The stream that the work inside is meant for.
  cudaStream_t stream() const noexcept { return stream_; }

  // The pending error belongs to a thread, and the destructor may throw: neither suits the heap.
  static void* operator new(std::size_t) = delete;
  static void* operator new[](std::size_t) = delete;

 private:
  CUGUARD_DETAIL_MAY_FAIL CUGUARD_DETAIL_LOCAL void end(bool in_destructor) {
    if (std::exchange(ended_, true)) return;
    const cudaError_t code = cudaGetLastError();
    if (code != cudaSuccess) fail(code, in_destructor);
  }

  CUGUARD_DETAIL_MAY_FAIL CUGUARD_DETAIL_COLD void fail(cudaError_t code, bool in_destructor) const {
    detail::report out(error_kind::refused_launch, detail::look_up(code), where_);
    if (!detail::describe_outside_cause(out, "the check at the end of this launch_scope", false)) {
      out.line("a launch or an unchecked call failed inside a launch_scope");
      detail::describe_unseen_refusal(out);
    }
    // Throwing while another exception unwinds the stack would terminate the program, and lose both.
    if (!in_destructor || std::uncaught_exceptions() == 0) out.raise();
    out.log();
  }

  cudaStream_t stream_;
  source_location where_;
  bool ended_ = false;
};

CUGUARD_DETAIL_END
