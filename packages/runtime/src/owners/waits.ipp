// Waits for streams, events and contexts, and tells the launch record which work is then known to have finished.
#pragma once

#include <cuguard/detail/owners/waits.hpp>

#include "../reporting/checks.ipp"
#include "../reporting/module.ipp"
#include "releases.ipp"

CUGUARD_DETAIL_SOURCE_BEGIN

inline checkpoint checkpoint_of(cudaStream_t stream) noexcept {
  launch_record* const record = joined_record();
  stream_state state;
  if (!record || !query_stream(stream ? stream : cudaStreamLegacy, state)) return {};
  return {state.id, advance_clock(*record), !stream || stream == cudaStreamLegacy};
}

inline context_ref current_context_ref() noexcept { return current_context(joined_record()); }

inline cudaError_t record_wait_result(checkpoint since, cudaError_t code) noexcept {
  if (code == cudaSuccess) record_stream_wait(since);
  return code;
}

// The id of the stream whose skipped accesses a wait reports, or 0 if it reports those of every stream.
inline unsigned long long stream_for_skips(checkpoint since) noexcept {
  return since.covers_others ? 0 : since.stream_id;
}

// Records and checks the result of a wait that began after the checkpoint `since` was taken.
[[nodiscard]] inline failure* end_wait(checkpoint since, cudaError_t code, const char* call,
                                       source_location where) noexcept {
  return check_wait(record_wait_result(since, code), call, where, stream_for_skips(since));
}

// Like end_wait, for a wait with no time limit. After a success it also runs the deferred releases, unless work is
// overdue.
[[nodiscard]] inline failure* end_unlimited_wait(checkpoint since, cudaError_t code, const char* call,
                                                 source_location where) noexcept {
  failure* const found = end_wait(since, code, call, where);
  if (!found) run_deferred_releases_if_idle();
  return found;
}

inline failure* wait_for_stream(cudaStream_t stream, source_location where) noexcept {
  const checkpoint since = checkpoint_of(stream);
  return end_unlimited_wait(since, cudaStreamSynchronize(stream), "cudaStreamSynchronize", where);
}

inline failure* wait_for_event(cudaEvent_t event, checkpoint since, source_location where) noexcept {
  return end_unlimited_wait(since, cudaEventSynchronize(event), "cudaEventSynchronize", where);
}

inline failure* check_query(checkpoint since, cudaError_t code, const char* call, source_location where) noexcept {
  if (code == cudaErrorNotReady) return clear_pending_error(code), nullptr;
  if (failure* const found = check_status(record_wait_result(since, code), call, where)) return found;
  return check_nothing_skipped(call, where, stream_for_skips(since));
}

inline context_wait::context_wait() noexcept {
  launch_record* const record = joined_record();
  started_ = record ? advance_clock(*record) : 0;
}

inline cudaError_t context_wait::ended(cudaError_t code) const noexcept {
  unsigned long long id = 0;
  if (started_ != 0 && code == cudaSuccess && module_driver.context_id(nullptr, &id) == 0)
    record_context_wait(*module_record(), id, started_);
  return code;
}

CUGUARD_DETAIL_SOURCE_END
