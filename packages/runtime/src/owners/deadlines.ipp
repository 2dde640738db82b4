// Waits that have a time limit.
#pragma once

#include <cstdlib>

#include "waits.ipp"

CUGUARD_DETAIL_COLD_BEGIN

// Adds work that has missed its deadline to the process's `overdue_work`. If `stream` is given, an event of cuguard's
// is recorded on it to show when the work ends. Otherwise `event` is the user's, and its owner defers destroying it
// while it is overdue.
inline void record_overdue_work(cudaStream_t stream, cudaEvent_t event, context_ref context) noexcept {
  launch_record* const record = joined_record();
  work_target to;
  if (!record || !module_driver.has_events || (stream && !find_target(*record, stream, to))) return;
  if (stream) context = to.context;
  overdue_work* work = __atomic_load_n(&this_process().overdue, __ATOMIC_ACQUIRE);
  if (!work) {
    auto* const made = static_cast<overdue_work*>(std::calloc(1, sizeof(overdue_work)));
    if (!made) return;
    made->driver = module_driver;
    if (__atomic_compare_exchange_n(&this_process().overdue, &work, made, false, __ATOMIC_ACQ_REL, __ATOMIC_ACQUIRE)) {
      work = made;
    } else {
      std::free(made);
    }
  }
  overdue_context();  // frees the entries of work that has ended

  const internal_calls internal;
  const context_switch inside(context);
  const overdue_lock lock(*work);
  overdue_work::wait* entry = nullptr;
  for (overdue_work::wait& wait : work->waits) {
    const bool is_same = wait.event && (stream ? wait.stream_id == to.stream.id : wait.event == event);
    if (is_same || (!entry && !wait.event)) entry = &wait;
  }
  // A program that polls with short deadlines must not fill its stream with events.
  const unsigned long long launches = __atomic_load_n(&record->launches.count, __ATOMIC_RELAXED);
  if (!entry || (entry->event && (!stream || entry->launches == launches))) return;
  if (entry->event) event = entry->event;
  if (!event && module_driver.create_event(&event, cudaEventDisableTiming) != 0) return;
  if (stream) module_driver.record_event(event, stream);
  *entry = {event, context, to.stream.id, launches};
}

inline failure* timeout_failure(const char* call, unsigned long long stream_id, double seconds,
                                source_location where) noexcept {
  report out(error_kind::timeout, look_up(cudaErrorNotReady), where);
  out.line("GPU work did not finish within %.3g s", seconds > 0 ? seconds : 0);
  out.fact("call", "%s", call);
  out.fact("seconds", "%.9g", seconds > 0 ? seconds : 0);
  launch_record* const record = joined_record();
  if (record && describe_suspects(out, suspect_list(*record, launch_state::queued), stream_id) == 0) {
    out.line("No recorded launch is unfinished, so the wait is for work that cuguard did not record.");
  }
  describe_where_noticed(out, call, false);
  out.line("The work goes on, and the context is still usable. Wait again, or end the process to stop it.");
  return out.finish();
}

CUGUARD_DETAIL_COLD_END

CUGUARD_DETAIL_SOURCE_BEGIN

// Calls `query` until the work ends or the time runs out, since CUDA has no wait with a limit. It spins at first, and
// later sleeps for up to a millisecond at a time. Returns the last status, which is cudaErrorNotReady after a timeout.
template <class Handle>
inline cudaError_t poll_within(double seconds, cudaError_t (*query)(Handle), Handle handle) noexcept {
  const double start = os::seconds_now();
  for (;;) {
    const double waited = os::seconds_now() - start;  // read first, so that work which ended in time is never late
    const cudaError_t code = query(handle);
    if (code != cudaErrorNotReady || !(waited < seconds)) return code;
    if (waited > 1e-3) os::sleep_for(waited < 0.032 ? waited / 32 : 1e-3);
  }
}

inline failure* wait_for_stream(cudaStream_t stream, double seconds, source_location where) noexcept {
  const checkpoint since = checkpoint_of(stream);
  const cudaError_t code = poll_within(seconds, cudaStreamQuery, stream);
  if (code != cudaErrorNotReady) return end_wait(since, code, "cudaStreamQuery", where);
  record_overdue_work(stream ? stream : cudaStreamLegacy, nullptr, {});
  return timeout_failure("cudaStreamQuery", since.stream_id, seconds, where);
}

inline failure* wait_for_event(cudaEvent_t event, checkpoint since, context_ref context, double seconds,
                               source_location where) noexcept {
  const cudaError_t code = poll_within(seconds, cudaEventQuery, event);
  if (code != cudaErrorNotReady) return end_wait(since, code, "cudaEventQuery", where);
  record_overdue_work(nullptr, event, context);
  return timeout_failure("cudaEventQuery", since.stream_id, seconds, where);
}

CUGUARD_DETAIL_SOURCE_END
