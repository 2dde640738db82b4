#pragma once

#include <cstddef>
#include <exception>
#include <utility>

#include "diagnosis.hpp"
#include "guard_tokens.hpp"
#include "stream_ref.hpp"

CUGUARD_DETAIL_BEGIN

namespace detail {

// Watches the runtime's pending error over a stretch of code: none may be there at its start, or at its end.
// `chevrons` is the text given to CUGUARD_LAUNCH, or null for a launch_scope.
class error_watch {
 public:
  CUGUARD_DETAIL_LOCAL error_watch(const char* chevrons, source_location where) : chevrons_(chevrons), where_(where) {
    const cudaError_t pending = cudaGetLastError();
    if (pending != cudaSuccess) raise_pending(pending);
  }

  error_watch(const error_watch&) = delete;
  error_watch& operator=(const error_watch&) = delete;

  CUGUARD_DETAIL_LOCAL ~error_watch() noexcept(false) { finish(); }

  CUGUARD_DETAIL_LOCAL void finish() {
    if (std::exchange(finished_, true)) return;
    const cudaError_t code = cudaGetLastError();
    if (code != cudaSuccess) fail(code);
  }

 private:
  [[noreturn]] CUGUARD_DETAIL_COLD void raise_pending(cudaError_t code) const {
    report out(error_kind::pending_error, code, where_);
    describe_pending_error(out, chevrons_ ? chevrons_ : "this launch_scope");
    out.raise();
  }

  CUGUARD_DETAIL_COLD void fail(cudaError_t code) const {
    report out(error_kind::refused_launch, code, where_);
    if (!describe_outside_cause(out, chevrons_ ? chevrons_ : "the check at the end of this launch_scope", false)) {
      if (chevrons_) {
        text kernel;
        add_name_before_chevrons(chevrons_, kernel);
        out.fact("kernel", "%s", kernel.c_str());
        out.line("the launch %.1000s was refused", chevrons_);
      } else {
        out.line("a launch or an unchecked call failed inside a launch_scope");
      }
      out.place("at", where_);
      out.line("status    %s (%d), from cudaGetLastError", out.entry.name, out.entry.code);
      out.line("%s", out.entry.advice);
    }
    // Throwing while another exception unwinds the stack would terminate the program, and lose both.
    if (std::uncaught_exceptions() == exceptions_at_start_) out.raise();
    out.log();
  }

  const char* chevrons_;
  source_location where_;
  int exceptions_at_start_ = std::uncaught_exceptions();
  bool finished_ = false;
};

// The temporary in CUGUARD_LAUNCH. It lives until the end of the statement, and so until after the launch.
class chevron_launch {
 public:
  CUGUARD_DETAIL_LOCAL chevron_launch(const char* chevrons, source_location where)
      : watch_(chevrons, where), outer_token_(std::exchange(chevron_token, launch_token(nullptr, chevrons, where))) {}

  CUGUARD_DETAIL_LOCAL ~chevron_launch() noexcept(false) { chevron_token = outer_token_; }

 private:
  error_watch watch_;
  guard_token outer_token_;
};

}  // namespace detail

/// Reports launches that were refused, and calls that failed unchecked, on this thread during its life. It throws from
/// its destructor, or logs if an exception is already on its way. It never synchronises.
class launch_scope {
 public:
  /// Throws if an error is already pending.
  [[nodiscard]] CUGUARD_DETAIL_LOCAL explicit launch_scope(detail::stream_ref stream,
                                                           source_location where = source_location::current())
      : watch_(nullptr, where), stream_(stream.handle) {}

  /// For work on the default stream.
  template <class Default = detail::default_stream>
  [[nodiscard]] CUGUARD_DETAIL_LOCAL launch_scope(source_location where = source_location::current())
      : launch_scope(Default::get(), where) {}

  CUGUARD_DETAIL_LOCAL ~launch_scope() noexcept(false) {}

  /// Checks now. The destructor then does nothing.
  CUGUARD_DETAIL_LOCAL void finish() { watch_.finish(); }

  /// The stream that the work inside is meant for.
  cudaStream_t stream() const noexcept { return stream_; }

  // The pending error belongs to a thread, and the destructor may throw: neither suits the heap.
  static void* operator new(std::size_t) = delete;
  static void* operator new[](std::size_t) = delete;

 private:
  detail::error_watch watch_;
  cudaStream_t stream_;
};

CUGUARD_DETAIL_END
