#pragma once

#include <cstddef>

#include "../detail/launches/scope_state.hpp"
#include "../detail/owners/stream_ref.hpp"
#include "../detail/reporting/raise.hpp"

CUGUARD_DETAIL_BEGIN

/// Checks code that cannot be edited. While the scope is alive, it watches this thread for refused launches and for
/// calls that fail unchecked. Its destructor throws for such a failure, or logs it if another exception is unwinding
/// the stack. It does not synchronise, except under CUGUARD_TRACE=sync.
///
///   cuguard::launch_scope scope(stream);
///   run_code_that_we_cannot_edit(stream);
class launch_scope {
 public:
  /// Starts a scope for work on `stream`, which must outlive it. Throws if an error is already pending.
  template <detail::file_finder File = detail::this_file>
  [[nodiscard]] CUGUARD_DETAIL_MAY_FAIL explicit launch_scope(detail::stream_ref stream,
                                                              source_location where = source_location::current())
      : state_(stream.handle, where) {
    detail::raise_if_failed(detail::begin_scope(state_, File()));
  }

  /// Starts a scope for work on the calling file's default stream. Throws if an error is already pending.
  template <class Default = detail::default_stream, detail::file_finder = detail::this_file>
  [[nodiscard]] CUGUARD_DETAIL_MAY_FAIL launch_scope(source_location where = source_location::current())
      : launch_scope(Default::get(), where) {}

  launch_scope(const launch_scope&) = delete;
  launch_scope& operator=(const launch_scope&) = delete;

  CUGUARD_DETAIL_MAY_FAIL ~launch_scope() noexcept(false) { detail::raise_if_failed(detail::end_scope(state_, true)); }

  /// Ends the scope now, and throws if anything in it failed. The destructor then does nothing.
  CUGUARD_DETAIL_MAY_FAIL void finish() { detail::raise_if_failed(detail::end_scope(state_, false)); }

  /// The stream that was given to the constructor, or else the default stream.
  cudaStream_t stream() const noexcept { return state_.stream; }

  /// A scope cannot be made with `new`: it must end on the thread that started it, and its destructor may throw.
  static void* operator new(std::size_t) = delete;
  static void* operator new[](std::size_t) = delete;

 private:
  detail::scope_state state_;
};

CUGUARD_DETAIL_END
