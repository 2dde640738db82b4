// Reports an invalidated capture to both sides: to the call that invalidated it, and to the thread that was capturing.
#pragma once

#include <cstdio>

#include "captured_launches.ipp"

CUGUARD_DETAIL_COLD_BEGIN

// Whether a capture has been invalidated. Another thread's per-thread stream cannot be queried, so an open capture of
// one counts as valid.
inline bool is_invalid(const open_capture& capture) noexcept {
  if (!capture.stream) return capture.ended_invalid;
  cudaStreamCaptureStatus status = cudaStreamCaptureStatusNone;
  const bool can_ask = capture.stream != cudaStreamPerThread || capture.thread == thread_id();
  return can_ask && module_driver.is_capturing(capture.stream, &status) == 0 &&
         status == cudaStreamCaptureStatusInvalidated;
}

inline void describe_capture(report& out, const open_capture& capture) noexcept {
  const char* const mode = capture.mode == cudaStreamCaptureModeGlobal    ? "global"
                           : capture.mode == cudaStreamCaptureModeRelaxed ? "relaxed"
                                                                          : "thread-local";
  out.place("capture", capture.where);
  out.current_line().add(", %s mode, thread %d", mode, capture.thread);
  out.fact("capture_file", "%s", capture.where.file);
  out.fact("capture_line", "%d", capture.where.line);
  out.fact("capture_mode", "%s", mode);
  out.fact("capture_thread", "%d", capture.thread);
}

// Stores a failed call as the cause in each capture that it may have invalidated. When another thread's call
// invalidates a capture, its status says so, but in the capturing thread any failure can do it. Returns true if it has
// also written the call's report, which it does only for a status that is about capture.
inline bool describe_invalidating_call(report& out, const char* call, launch_record& record) noexcept {
  const bool is_about_capture = is_capture_status(core_status(out.entry));
  const capture_list captures(record);
  int invalid = 0;
  for (const open_capture* capture = captures.first(); capture; capture = capture->next)
    invalid += is_invalid(*capture);

  bool has_headline = false;
  for (open_capture* capture = captures.first(); capture; capture = capture->next) {
    const bool is_own = capture->thread == thread_id();
    const bool cannot_query = !is_own && capture->stream == cudaStreamPerThread;
    if ((!is_own && !is_about_capture) || (!cannot_query && !is_invalid(*capture))) continue;
    const bool is_certain =
        is_about_capture ? is_own || (invalid == 1 && !cannot_query) : out.kind == error_kind::refused_launch;
    invalidating_call& noted = capture->cause;
    if (!noted.thread || (is_certain && !noted.is_certain)) {
      noted = {out.where, thread_id(), is_certain, {}};
      std::snprintf(noted.words, sizeof noted.words, "%.280s returned %.80s (%d)", call, out.entry.name,
                    out.entry.code);
    }
    if (!is_about_capture || cannot_query) continue;
    if (!has_headline) {
      out.line("%.1000s returned %s (%d)", call, out.entry.name, out.entry.code);
      out.place("at", out.where);
      out.current_line().add(", thread %d", thread_id());
    }
    has_headline = true;
    describe_capture(out, *capture);
    out.current_line().add(", now invalid");
  }
  if (has_headline) out.line("%s", out.entry.advice);
  return has_headline;
}

// Copies this thread's invalid capture into `found`, or else the only invalid capture in the process. Returns false if
// there is neither.
inline bool find_invalid_capture(launch_record& record, open_capture& found) noexcept {
  const capture_list captures(record);
  int count = 0;
  for (const open_capture* capture = captures.first(); capture; capture = capture->next) {
    if (!is_invalid(*capture)) continue;
    found = *capture;
    if (capture->thread == thread_id()) return true;
    ++count;
  }
  return count == 1;
}

// Writes the report for a call that found its capture invalid, with the cause if one was stored. Returns false, and
// writes nothing, if the capture cannot be identified.
inline bool describe_invalidation(report& out, const char* call, bool pending, launch_record& record) noexcept {
  open_capture capture{};
  if (!find_invalid_capture(record, capture)) return false;
  // The thread that invalidated the capture sees its own failure at the same moment, and needs a little time to store
  // the cause.
  for (int tries = os::is_only_thread() ? 0 : 100; tries > 0 && !capture.cause.thread; --tries) {
    os::sleep_for(0.002);
    find_invalid_capture(record, capture);
  }
  const invalidating_call& cause = capture.cause;
  out.kind = error_kind::invalid_capture;
  out.line("a capture was invalidated");
  describe_capture(out, capture);
  if (cause.thread) {
    out.place("cause", cause.where);
    out.current_line().add(", thread %d, %s%s", cause.thread, cause.words, cause.is_certain ? "" : " (candidate)");
    out.fact("cause", "%s", cause.words);
    out.fact("cause_file", "%s", cause.where.file);
    out.fact("cause_line", "%d", cause.where.line);
    out.fact("cause_thread", "%d", cause.thread);
  } else {
    out.line("cause     a call that did not go through cuguard");
  }
  describe_where_noticed(out, call, pending);
  if (pending && out.entry.code != cudaErrorStreamCaptureInvalidated) {
    out.line("%s", out.entry.advice);
  } else if (capture.mode == cudaStreamCaptureModeGlobal) {
    out.line(
        "In global mode, no thread may allocate or wait during a capture. Thread-local mode allows other threads all "
        "but cudaDeviceSynchronize and the legacy stream.");
  } else {
    out.line(
        "During a capture, its thread's calls must succeed and must not allocate or wait, and no thread may use "
        "cudaDeviceSynchronize or the legacy stream.");
  }
  return true;
}

// The callback capture_hooks::describe_failure.
inline bool describe_capture_failure(failure_head& asked, const char* call, bool pending, report_sink sink) noexcept {
  launch_record* const record = joined_record();
  if (!record || !__atomic_load_n(&record->open_capture_count, __ATOMIC_RELAXED)) return false;
  report out(asked);
  const int code = core_status(out.entry);
  const bool was_invalid = code == cudaErrorStreamCaptureInvalidated || (pending && is_capture_status(code));
  const bool is_written = was_invalid ? describe_invalidation(out, call, pending, *record)
                                      : !pending && describe_invalidating_call(out, call, *record);
  if (is_written) send_report(out, asked, sink);
  return is_written;
}

inline constexpr capture_hooks module_capture_hooks = {before_launch, after_launch, describe_capture_failure};

CUGUARD_DETAIL_COLD_END
