#pragma once

#include <cstddef>

#include "../detail/launches/scope_state.hpp"
#include "../detail/owners/stream_ref.hpp"
#include "../detail/reporting/raise.hpp"

CUGUARD_DETAIL_BEGIN

/// Reports launches that were refused, and calls that failed unchecked, on this thread during its life. It throws from
/// its destructor, or logs if an exception is already on its way. It does not synchronise.
///
///   cuguard::launch_scope scope(stream);
///   run_code_that_we_cannot_edit(stream);
class launch_scope {
 public:
  /// Throws if an error is already pending.
  template <detail::file_finder File = detail::this_file>
  [[nodiscard]] CUGUARD_DETAIL_MAY_FAIL explicit launch_scope(detail::stream_ref stream,
                                                              source_location where = source_location::current())
      : state_(stream.handle, where) {
    detail::raise_if_failed(detail::begin_scope(state_, File()));
  }

  /// For work on the default stream.
  template <class Default = detail::default_stream, detail::file_finder = detail::this_file>
  [[nodiscard]] CUGUARD_DETAIL_MAY_FAIL launch_scope(source_location where = source_location::current())
      : launch_scope(Default::get(), where) {}

  launch_scope(const launch_scope&) = delete;
  launch_scope& operator=(const launch_scope&) = delete;

  CUGUARD_DETAIL_MAY_FAIL ~launch_scope() noexcept(false) { detail::raise_if_failed(detail::end_scope(state_, true)); }

  /// Checks now, and throws on a failure. The destructor then does nothing.
  CUGUARD_DETAIL_MAY_FAIL void finish() { detail::raise_if_failed(detail::end_scope(state_, false)); }

  /// The stream that the work inside is meant for.
  cudaStream_t stream() const noexcept { return state_.stream; }

  // The pending error belongs to a thread, and the destructor may throw: neither suits the heap.
  static void* operator new(std::size_t) = delete;
  static void* operator new[](std::size_t) = delete;

 private:
  detail::scope_state state_;
};

CUGUARD_DETAIL_END
