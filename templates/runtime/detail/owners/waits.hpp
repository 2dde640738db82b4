// Waits for GPU work. Each tells the launch record what it has seen finish.
#pragma once

#include "../checks/pending_error.hpp"
#include "../record/contexts.hpp"
#include "overdue.hpp"
#include "stream_ref.hpp"

CUGUARD_DETAIL_BEGIN
namespace detail {

// Gives the status of a wait or a query that began after `since` was taken.
CUGUARD_DETAIL_TRIVIAL inline cudaError_t noting(checkpoint since, cudaError_t code) noexcept {
  if (code == cudaSuccess) note_finished(since);
  return code;
}

// The stream whose skipped accesses a wait reports, or 0 for those of any.
CUGUARD_DETAIL_TRIVIAL inline unsigned long long waiter_of(checkpoint since) noexcept {
  return since.covers_others ? 0 : since.stream_id;
}

// Ends a wait that began after `since` was taken.
CUGUARD_DETAIL_MAY_FAIL CUGUARD_DETAIL_LOCAL void end_wait(checkpoint since, cudaError_t code, const char* call,
                                                           source_location where) {
  check_wait(noting(since, code), call, where, waiter_of(since));
}

// The same for a query. Gives whether the work has finished.
CUGUARD_DETAIL_MAY_FAIL CUGUARD_DETAIL_LOCAL bool end_query(checkpoint since, cudaError_t code, const char* call,
                                                            source_location where) {
  if (code == cudaErrorNotReady) return settle(code), false;
  check(noting(since, code), call, where);
  require_nothing_skipped(call, where, waiter_of(since));
  return true;
}

// Brackets a call that waits for a stream, or asks whether it is idle.
struct stream_wait {
  CUGUARD_DETAIL_TRIVIAL explicit stream_wait(stream_ref stream) noexcept : since(checkpoint_of(stream.handle)) {}
  CUGUARD_DETAIL_TRIVIAL cudaError_t ended(cudaError_t code) const noexcept { return noting(since, code); }

  checkpoint since;
};

CUGUARD_DETAIL_MAY_FAIL CUGUARD_DETAIL_LOCAL void wait_for(cudaStream_t stream, source_location where) {
  const checkpoint since = checkpoint_of(stream);
  end_wait(since, cudaStreamSynchronize(stream), "cudaStreamSynchronize", where);
  catch_up_on_releases();
}

// These take the types of <chrono> without the cost of including it.
template <class Duration, class Period = typename Duration::period>
auto seconds_until(const Duration& limit) noexcept -> decltype(limit.count(), 0.0) {
  return static_cast<double>(limit.count()) * static_cast<double>(Period::num) / static_cast<double>(Period::den);
}

template <class Time, class Clock = typename Time::clock>
double seconds_until(const Time& deadline) noexcept {
  return seconds_until(deadline.time_since_epoch()) - seconds_until(Clock::now().time_since_epoch());
}

template <class Deadline>
using if_deadline = decltype(static_cast<int>(seconds_until(std::declval<const Deadline&>())));

// Enters work in the process's list of what is overdue. A `stream` gets an event of ours; otherwise `event` is the
// user's, whose owner in turn puts off destroying it.
CUGUARD_DETAIL_COLD void note_overdue(cudaStream_t stream, cudaEvent_t event, context_ref context) noexcept {
  launch_record* const record = own_record();
  work_target to;
  if (!record || !own_driver.has_events || (stream && !find_target(*record, stream, to))) return;
  if (stream) context = to.context;
  overdue_work* work = __atomic_load_n(&this_process().overdue, __ATOMIC_ACQUIRE);
  if (!work) {
    auto* const made = static_cast<overdue_work*>(std::calloc(1, sizeof(overdue_work)));
    if (!made) return;
    made->driver = own_driver;
    if (__atomic_compare_exchange_n(&this_process().overdue, &work, made, false, __ATOMIC_ACQ_REL, __ATOMIC_ACQUIRE)) {
      work = made;
    } else {
      std::free(made);
    }
  }
  overdue_context();  // frees the entries of work that has ended

  const own_calls unnoticed;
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
  if (!event && own_driver.create_event(&event, cudaEventDisableTiming) != 0) return;
  if (stream) own_driver.record_event(event, stream);
  *entry = {event, context, to.stream.id, launches};
}

CUGUARD_DETAIL_RAISE void raise_timeout(const char* call, unsigned long long stream_id, double seconds,
                                        source_location where) {
  report out(error_kind::timeout, look_up(cudaErrorNotReady), where);
  out.line("GPU work did not finish within %.3g s", seconds > 0 ? seconds : 0);
  out.fact("call", "%s", call);
  out.fact("seconds", "%.9g", seconds > 0 ? seconds : 0);
  launch_record* const record = own_record();
  if (record && describe_suspects(out, suspect_list(*record, launch_state::queued), stream_id) == 0) {
    out.line("No recorded launch is unfinished, so the wait is for work that cuguard did not record.");
  }
  describe_sighting(out, call, false);
  out.line("The work goes on, and the context is still usable. Wait again, or end the process to stop it.");
  out.raise();
}

// CUDA has no wait with a limit, so this asks again and again: at first without a pause, and later every millisecond.
// Gives the last status, which is cudaErrorNotReady if the time ran out.
template <class Handle>
CUGUARD_DETAIL_LOCAL cudaError_t poll_within(double seconds, cudaError_t (*query)(Handle), Handle handle) noexcept {
  const double start = os::seconds_now();
  for (;;) {
    const double waited = os::seconds_now() - start;  // read first, so that work which ended in time is never late
    const cudaError_t code = query(handle);
    if (code != cudaErrorNotReady || !(waited < seconds)) return code;
    if (waited > 1e-3) os::sleep_for(waited < 0.032 ? waited / 32 : 1e-3);
  }
}

CUGUARD_DETAIL_MAY_FAIL CUGUARD_DETAIL_LOCAL void wait_for(cudaStream_t stream, double seconds, source_location where) {
  const checkpoint since = checkpoint_of(stream);
  const cudaError_t code = poll_within(seconds, cudaStreamQuery, stream);
  if (code != cudaErrorNotReady) return end_wait(since, code, "cudaStreamQuery", where);
  note_overdue(stream ? stream : cudaStreamLegacy, nullptr, {});
  raise_timeout("cudaStreamQuery", since.stream_id, seconds, where);
}

}  // namespace detail

/// Waits for the work queued on a stream so far, and throws if any of it failed or an error is pending.
CUGUARD_DETAIL_MAY_FAIL CUGUARD_DETAIL_LOCAL void synchronize(detail::stream_ref stream,
                                                              source_location where = source_location::current()) {
  detail::wait_for(stream.handle, where);
}

/// The same, but throws once `deadline` has passed. That is a std::chrono duration or time point.
template <class Deadline, detail::if_deadline<Deadline> = 0>
CUGUARD_DETAIL_MAY_FAIL CUGUARD_DETAIL_LOCAL void synchronize(detail::stream_ref stream, const Deadline& deadline,
                                                              source_location where = source_location::current()) {
  detail::wait_for(stream.handle, detail::seconds_until(deadline), where);
}

CUGUARD_DETAIL_END
