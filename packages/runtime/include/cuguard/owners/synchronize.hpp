// Checked waits for any stream, including one that no cuguard::stream owns.
#pragma once

#include "../detail/owners/waits.hpp"
#include "../detail/reporting/raise.hpp"

CUGUARD_DETAIL_BEGIN

/// Waits for the work queued so far on `stream`, which is a cuguard::stream, a cudaStream_t, or null for the default
/// stream. Throws if any of that work failed, a guard skipped an access, or an error is pending.
CUGUARD_DETAIL_MAY_FAIL void synchronize(detail::stream_ref stream,
                                         source_location where = source_location::current()) {
  detail::raise_if_failed(detail::wait_for_stream(stream.handle, where));
}

/// Like synchronize(stream), but throws an error of kind `timeout` once `deadline` has passed. `deadline` is a
/// std::chrono duration or time point. The work goes on, so the program can wait again.
template <class Deadline, detail::if_deadline<Deadline> = 0>
CUGUARD_DETAIL_MAY_FAIL void synchronize(detail::stream_ref stream, const Deadline& deadline,
                                         source_location where = source_location::current()) {
  detail::raise_if_failed(detail::wait_for_stream(stream.handle, detail::seconds_until(deadline), where));
}

CUGUARD_DETAIL_END
