// The last chances to report a fault that no check has met: when the process exits, and when it aborts.
#pragma once

#include <cstdio>

#include "../os/clock.ipp"
#include "../record/overdue.ipp"
#include "skips.ipp"

CUGUARD_DETAIL_COLD_BEGIN

// Logs what any guard in the process has recorded and nothing has reported. `when` is a phrase such as "at exit".
inline void log_unreported_guards(launch_record& record, const char* when) noexcept {
  for (guard_memory* memory = __atomic_load_n(&record.guards, __ATOMIC_ACQUIRE); memory; memory = memory->next) {
    if (!holds_unreported_fault(memory)) continue;
    report out(error_kind::out_of_bounds, find_runtime_status(cudaErrorAssert), {});
    describe_guard_fault(out, *memory, memory->faults.stopped);
    out.line("noticed   %s; no check of cuguard's ran after this kernel", when);
    out.log();
  }
  report skipped(error_kind::out_of_bounds, find_runtime_status(cudaErrorInvalidValue), {});
  if (!take_skips(skipped, record, skip_reader::at_end())) return;
  skipped.line("noticed   %s; the kernel went on, and no wait reported this", when);
  skipped.log();
  record_logged_skip();
}

// The handler for SIGABRT, which logs unreported guard faults. The program's own check, or a library such as Thrust,
// may meet such a fault first and abort.
inline void report_before_abort(int) {
  if (!module_record()) return;
  os::finish_abort([]() noexcept { log_unreported_guards(*module_record(), "as the program aborted"); },
                   module_record()->earlier_abort_action);
}

// Waits for all the work in a context, until the time `end` at most. Returns the wait's status, which is
// cudaErrorNotReady if the time ran out.
inline int wait_for_context(context_ref context, double end) noexcept {
  const internal_calls internal;
  const context_switch inside(context);
  cudaEvent_t event = nullptr;
  int code = module_driver.create_event(&event, cudaEventDisableTiming);
  if (code != 0) return code;
  // A driver from before CUDA 12.5 can only be asked about the streams that are ordered with the legacy one.
  code = module_driver.record_context_event ? module_driver.record_context_event(context.handle, event)
                                            : module_driver.record_event(event, cudaStreamLegacy);
  while (code == 0 && (code = module_driver.query_event(event)) == cudaErrorNotReady && os::seconds_now() < end) {
    os::sleep_for(1e-4);
    code = 0;
  }
  module_driver.destroy_event(event);
  return code;
}

// Whether a context may have unfinished launches. Any context may, once the record has overflowed.
inline bool has_suspect_in(const suspect_list& list, context_ref context) noexcept {
  for (int i = 0; i < list.size; ++i) {
    if (list.items[i].lowest.context.id == context.id) return true;
  }
  return list.has_overflowed;
}

// Logs the faults that nothing has reported. CUDA ends a process's kernels when it exits, and drops their faults, so
// this first waits a few seconds at most for the recorded launches. It does not wait if the process is failing anyway,
// has a capture open, or has already given up on some work.
inline void check_at_exit(launch_record& record, bool is_failing) noexcept {
  constexpr int patience_seconds = 5;
  process_state& state = this_process();
  const double end = os::seconds_now() + patience_seconds;
  const suspect_list unfinished(record, launch_state::queued);
  status_entry fault{};
  for (guard_memory* memory = first_module_guard_memory(); memory; memory = memory->next_in_module) {
    const context_ref context = memory->context;
    if (!has_suspect_in(unfinished, context)) continue;
    int code = status_of_context(module_driver, context);
    const bool may_wait = !is_failing && module_driver.has_events && !state.exit_wait_expired &&
                          !__atomic_load_n(&record.open_capture_count, __ATOMIC_RELAXED) && !overdue_context().id;
    if (code == 0 && may_wait) {
      const unsigned long long started = advance_clock(record);
      code = wait_for_context(context, end);
      if (code == 0 && module_driver.record_context_event) record_context_wait(record, context.id, started);
    }
    if (code == cudaErrorNotReady) {
      state.exit_wait_expired = true;
      std::fprintf(stderr, "cuguard: GPU work was still running %d s after the program ended, and was abandoned\n",
                   patience_seconds);
    }
    if (const status_entry status = find_runtime_status(code); status.fatal) fault = status;
  }

  log_unreported_guards(record, "at exit");
  if (!fault.fatal || is_loss_known()) return;
  report out(error_kind::device_fault, fault, {});
  describe_lost_context(out, nullptr, false, out.entry);
  out.log();
}

// Makes the check at exit for quick_exit, which runs neither atexit handlers nor destructors. Calling quick_exit again
// from its own handler runs the remaining handlers, and changes the exit code.
inline void check_at_quick_exit(bool is_failing) noexcept {
  launch_record* const record = module_record();
  if (record) check_at_exit(*record, is_failing);
  if (!is_failing && has_unhandled_fault()) std::quick_exit(1);
}

CUGUARD_DETAIL_COLD_END
