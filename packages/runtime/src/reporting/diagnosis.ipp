// Works out whether a status has a cause outside the call that returned it, such as a lost context or an old driver.
#pragma once

#include <cstdio>
#include <cstring>

#include "../failure/statuses.ipp"
#include "fence_mode.ipp"
#include "report.ipp"

CUGUARD_DETAIL_COLD_BEGIN

// Whether this module has already written a report of the lost context.
inline bool loss_was_reported = false;

// The headline of a fault that no guard has explained.
constexpr const char* unexplained_fault = "earlier GPU work failed";

// Says where the status was seen: returned by `call`, or found pending before it. A null `call` means at exit.
inline void describe_where_noticed(report& out, const char* call, bool pending) noexcept {
  if (!call)
    return out.line("noticed   at exit, as %s (%d); no check of cuguard's ran after this work", out.entry.name,
                    out.entry.code);
  out.place("noticed", out.where);
  if (pending) {
    out.current_line().add(", %s (%d) was already pending before %.1000s", out.entry.name, out.entry.code, call);
  } else {
    out.current_line().add(", %.1000s returned %s (%d)", call, out.entry.name, out.entry.code);
  }
}

// Writes the report for a lost context: the guard's record or the suspects, where it was noticed, and advice. `fault`
// is the context's status, which may say more than the status that a library such as cuBLAS returned.
inline void describe_lost_context(report& out, const char* call, bool pending, const status_entry& fault) noexcept {
  __atomic_store_n(&loss_was_reported, true, __ATOMIC_RELAXED);
  std::fflush(stdout);  // an uncaught exception would discard what the program has printed
  const record_reader* const reader = find_reader();
  out.kind = error_kind::device_fault;
  const bool is_from_guard = reader && reader->describe_fault(out, sink_into(out));
  if (!reader) out.line("%s", unexplained_fault);
  describe_where_noticed(out, call, pending);
  if (&fault != &out.entry) {
    out.line("status    %s (%d), from the context", fault.name, fault.code);
    out.fact("context_status", "%s", fault.name);
  }
  if (!is_from_guard) out.line("%s", fault.advice);
  const fence_mode fence = is_from_guard ? cuguard_detail_fence_off : read_fence_mode();
  if (fence != cuguard_detail_fence_off && fault.code == cudaErrorIllegalAddress)
    out.line("CUGUARD_FENCE is on, so this may be an access %s of a buffer.",
             fence == cuguard_detail_fence_start ? "before the start" : "past the end");
  if (fence == cuguard_detail_fence_exact && fault.code == cudaErrorMisalignedAddress)
    out.line("CUGUARD_FENCE=exact aligns a buffer only for its elements. Vector accesses need CUGUARD_FENCE=1.");
  out.line("The CUDA context is lost. Restart the process to use this GPU again.");
}

// Reports a driver that is missing or too old, or returns false if that is not the problem. The runtime gives one
// status for a missing driver and for an old one. The driver's version tells them apart.
inline bool describe_driver_problem(report& out, const char* call) noexcept {
  int driver = 0;
  if (out.entry.code != cudaErrorInsufficientDriver && out.entry.code != cudaErrorCallRequiresNewerDriver) return false;
  if (cudaDriverGetVersion(&driver) != cudaSuccess || driver >= CUDART_VERSION) return false;

  text supported, needed;
  if (driver == 0) {
    supported.add("none");
  } else {
    supported.add("%d.%d", driver / 1000, driver % 1000 / 10);
  }
  needed.add("%d.%d", CUDART_VERSION / 1000, CUDART_VERSION % 1000 / 10);

  out.kind = driver == 0 ? error_kind::no_driver : error_kind::old_driver;
  out.line("%s", driver == 0 ? "no NVIDIA driver was found" : "the NVIDIA driver is too old");
  out.line("driver's CUDA version %s, program's CUDA version %s", supported.c_str(), needed.c_str());
  out.fact("driver_cuda_version", "%s", supported.c_str());
  out.fact("runtime_version", "%s", needed.c_str());
  describe_where_noticed(out, call, false);
  out.line("%s", driver == 0 ? "Run on a machine with an NVIDIA GPU and its driver. A container must be given the GPU."
                             : "Update the driver, or rebuild with a toolkit no newer than the driver's version.");
  return true;
}

// Reports that CUDA cannot start, after a fork or for lack of a GPU, or returns false if that is not the problem. Every
// call fails in such a process, so even a pending error is not blamed on an earlier call.
inline bool describe_failure_to_start(report& out, const char* call, int code) noexcept {
  const bool is_fork = os::loading_process != 0 && os::loading_process != cuguard_detail_process_id();
  if (code == cudaErrorInitializationError && is_fork) {
    out.kind = error_kind::forked_process;
    out.line("CUDA cannot start in this process, which was forked from process %d", os::loading_process);
    out.fact("parent_pid", "%d", os::loading_process);
    out.entry.advice =
        "A child cannot use CUDA if it was used before the fork. Fork before the first CUDA call, or start a new "
        "program.";
  } else if (code == cudaErrorNoDevice || code == cudaErrorStubLibrary) {
    out.kind = error_kind::no_device;
    out.line("no usable GPU was found");
  } else {
    return false;
  }
  describe_where_noticed(out, call, false);
  out.line("%s", out.entry.advice);
  return true;
}

// Reports a failure that the call met but did not cause, or that concerns a capture. It takes a status of any library.
// Returns false, with no lines added, for any other failure.
inline bool describe_any_outside_cause(report& out, const char* call, bool pending) noexcept {
  out.fact("call", "%.1000s", call);
  if (out.entry.fatal) {
    describe_lost_context(out, call, pending, out.entry);
    return true;
  }
  const int code = core_status(out.entry);
  const record_head* const record =
      is_capture_status(code) ? find_record() : __atomic_load_n(&attached_record, __ATOMIC_ACQUIRE);
  const capture_hooks* const captures = record ? __atomic_load_n(&record->captures, __ATOMIC_ACQUIRE) : nullptr;
  return (captures && captures->describe_failure(out, call, pending, sink_into(out))) ||
         describe_failure_to_start(out, call, code);
}

// Like describe_any_outside_cause, for a status of the runtime. It also reports a missing or old driver.
inline bool describe_outside_cause(report& out, const char* call, bool pending) noexcept {
  return describe_any_outside_cause(out, call, pending) || describe_driver_problem(out, call);
}

// Reports an error that was already pending before the operation named `next`.
inline void describe_pending_error(report& out, const char* next) noexcept {
  if (describe_outside_cause(out, next, true)) return;
  out.kind = error_kind::pending_error;
  out.line("an earlier CUDA call failed, and nothing checked it");
  describe_where_noticed(out, next, true);
  out.line("That line is not the cause. Check the calls and launches that this thread made before it.");
  out.line("%s", out.entry.advice);
}

// Ends the report of a request that cuguard rejected before it reached CUDA. Such reports carry cudaErrorInvalidValue.
inline void describe_refusal(report& out) noexcept {
  out.place("at", out.where);
  out.current_line().add(", refused by cuguard as %s (%d)", out.entry.name, out.entry.code);
}

// Ends a report with describe_refusal, and returns it as a failure.
[[nodiscard]] inline failure* refuse(report& out) noexcept {
  describe_refusal(out);
  return out.finish();
}

CUGUARD_DETAIL_COLD_END
