// Works out what a failed status means, and puts that into a report.
#pragma once

#include <cstdio>
#include <cstring>

#include "guard_report.hpp"
#include "report.hpp"

CUGUARD_DETAIL_BEGIN
namespace detail {

// Whether this executable or shared library has already told its user that the context is lost.
CUGUARD_DETAIL_LOCAL bool loss_was_reported = false;

// Says where the status was seen: returned by `call`, or found pending before it.
CUGUARD_DETAIL_COLD void describe_sighting(report& out, const char* call, bool pending) noexcept {
  out.place("noticed", out.where);
  if (pending) {
    out.rest().add(", %s (%d) was already pending before %.1000s", out.entry.name, out.entry.code, call);
  } else {
    out.rest().add(", %.1000s returned %s (%d)", call, out.entry.name, out.entry.code);
  }
}

CUGUARD_DETAIL_COLD void describe_lost_context(report& out, const char* call, bool pending) noexcept {
  __atomic_store_n(&loss_was_reported, true, __ATOMIC_RELAXED);
  std::fflush(stdout);  // a guard may have printed there, and an uncaught exception would discard it
  guard_memory* guard = find_guard_fault();
  if (guard) {
    describe_guard_fault(out, *guard);
  } else {
    out.kind = error_kind::device_fault;
    out.line("earlier GPU work failed");
  }
  describe_sighting(out, call, pending);
  if (!guard) out.line("%s", out.entry.advice);
  out.line("The CUDA context is lost. Restart the process to use this GPU again.");
}

// The runtime gives one status for a missing driver and for an old one. The driver's version tells them apart.
CUGUARD_DETAIL_COLD bool describe_driver_problem(report& out, const char* call) noexcept {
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
  out.fact("driver_version", "%s", supported.c_str());
  out.fact("runtime_version", "%s", needed.c_str());
  describe_sighting(out, call, false);
  out.line("%s", driver == 0 ? "Run on a machine with an NVIDIA GPU and its driver. A container must be given the GPU."
                             : "Update the driver, or rebuild with a toolkit no newer than the driver's version.");
  return true;
}

// The runtime and the driver number their statuses alike.
CUGUARD_DETAIL_COLD bool is_core_status(const status_entry& entry, cudaError_t code) noexcept {
  return entry.code == code &&
         (std::strcmp(entry.library, "runtime") == 0 || std::strcmp(entry.library, "driver") == 0);
}

// Handles the failures that are not the doing of the call that met them. False, with no text added, for the rest.
CUGUARD_DETAIL_COLD bool describe_any_outside_cause(report& out, const char* call, bool pending) noexcept {
  out.fact("call", "%.1000s", call);
  if (out.entry.fatal) {
    describe_lost_context(out, call, pending);
    return true;
  }
  if (!is_core_status(out.entry, cudaErrorNoDevice) && !is_core_status(out.entry, cudaErrorStubLibrary)) return false;
  // Every call returns these two, so even one that is found pending need not come from an earlier call.
  out.kind = error_kind::no_device;
  out.line("no usable GPU was found");
  describe_sighting(out, call, false);
  out.line("%s", out.entry.advice);
  return true;
}

// The same for a status of the runtime, which can also be asked about its driver.
CUGUARD_DETAIL_COLD bool describe_outside_cause(report& out, const char* call, bool pending) noexcept {
  return describe_any_outside_cause(out, call, pending) || describe_driver_problem(out, call);
}

template <>
struct library<cudaError_t> {
  static constexpr bool known = true;
  static constexpr const char* name = "runtime";

  // What is known of a status that a call returned. From here on it is the caller's to deal with.
  CUGUARD_DETAIL_COLD static status_entry take(cudaError_t code) noexcept {
    settle(code);
    return look_up(code);
  }

  CUGUARD_DETAIL_TRIVIAL static bool describe_outside(report& out, const char* call) noexcept {
    return describe_outside_cause(out, call, false);
  }

  CUGUARD_DETAIL_TRIVIAL static bool explain(report&, void*) noexcept { return false; }
};

template <class Status>
CUGUARD_DETAIL_COLD void describe_failed_call(report& out, const char* call, const call_details* details = nullptr) {
  if (library<Status>::describe_outside(out, call)) return;
  out.line("%.1000s returned %s (%d)", call, out.entry.name, out.entry.code);
  out.place("at", out.where);
  if (details) details->describe(out, *details);
  const bool complete = library<Status>::explain(out, details ? details->subject : nullptr);
  if (!complete && out.entry.advice) out.line("%s", out.entry.advice);
}

CUGUARD_DETAIL_COLD void describe_pending_error(report& out, const char* next) noexcept {
  if (describe_outside_cause(out, next, true)) return;
  out.kind = error_kind::pending_error;
  out.line("an earlier CUDA call failed, and nothing checked it");
  describe_sighting(out, next, true);
  out.line("That line is not the cause. Check the calls and launches that this thread made before it.");
  out.line("%s", out.entry.advice);
}

// Ends a report of a request that never reached CUDA. Such reports carry cudaErrorInvalidValue.
CUGUARD_DETAIL_RAISE void raise_refusal(report& out) {
  out.place("at", out.where);
  out.rest().add(", refused by cuguard as %s (%d)", out.entry.name, out.entry.code);
  out.raise();
}

}  // namespace detail
CUGUARD_DETAIL_END
