// Writes the report for a failed call of the runtime or of another CUDA library.
#pragma once

#include <cstring>
#include <cuguard/detail/reporting/failed_call.hpp>

#include "../os/driver.ipp"
#include "diagnosis.ipp"

CUGUARD_DETAIL_COLD_BEGIN

// Adds the sizes to the report of a failed allocation. `total_bytes` is 0 if the device's memory is not known.
inline void describe_memory(report& out, std::size_t free_bytes, std::size_t total_bytes) noexcept {
  out.kind = error_kind::out_of_memory;
  if (out.asked_for_host_memory) total_bytes = 0;
  if (out.bytes_asked || total_bytes) out.line("memory    ");
  if (out.bytes_asked) {
    out.current_line().add("%llu bytes asked%s", out.bytes_asked, total_bytes ? ", " : "");
    out.fact("asked_bytes", "%llu", out.bytes_asked);
  }
  if (total_bytes) {
    out.current_line().add("%zu bytes free of the device's %zu", free_bytes, total_bytes);
    out.fact("free_bytes", "%zu", free_bytes);
    out.fact("total_bytes", "%zu", total_bytes);
  }
}

// Starts the report of a failure that the call itself caused.
inline void describe_call(report& out, const char* call, const call_details* details) noexcept {
  out.line("%.1000s returned %s (%d)", call, out.entry.name, out.entry.code);
  out.place("at", out.where);
  if (details) details->describe(out, *details);
  // With details, `call` is the library's name for its function, such as cudaMallocHost.
  if (details) out.asked_for_host_memory = std::strstr(call, "Host");
}

inline void describe_failed_runtime_call(report& out, const char* call,
                                         const call_details* details = nullptr) noexcept {
  if (describe_outside_cause(out, call, false)) return;
  describe_call(out, call, details);
  if (out.entry.code == cudaErrorMemoryAllocation) {
    std::size_t free_bytes = 0, total_bytes = 0;
    if (const cudaError_t code = cudaMemGetInfo(&free_bytes, &total_bytes)) clear_pending_error(code);
    describe_memory(out, free_bytes, total_bytes);
  }
  if (out.entry.advice) out.line("%s", out.entry.advice);
}

// Reports a lost context behind a library's status, or returns false if there is none. A library that meets a lost
// context returns a status of its own, such as "execution failed", that hides the fault.
inline bool describe_hidden_fault(report& out, const char* call) noexcept {
  const bool has_no_context =
      std::strcmp(out.entry.library, "nvml") == 0 || std::strcmp(out.entry.library, "nvrtc") == 0;
  if (has_no_context || core_status(out.entry)) return false;
  std::size_t free_bytes = 0, total_bytes = 0;
  const status_entry fault = find_runtime_status(os::ask_free_memory(free_bytes, total_bytes));
  if (!fault.fatal) return false;
  out.entry.fatal = true;
  out.fact("call", "%.1000s", call);
  describe_lost_context(out, call, false, fault);
  return true;
}

inline void describe_failed_library_call(report& out, explain_function explain, const char* call,
                                         const call_details* details = nullptr) noexcept {
  if (describe_hidden_fault(out, call) || describe_any_outside_cause(out, call, false)) return;
  describe_call(out, call, details);
  if (core_status(out.entry) == cudaErrorMemoryAllocation) {
    std::size_t free_bytes = 0, total_bytes = 0;
    os::ask_free_memory(free_bytes, total_bytes);
    describe_memory(out, free_bytes, total_bytes);
  }
  const bool is_complete = explain && explain(out, details ? details->subject : nullptr);
  if (!is_complete && out.entry.advice) out.line("%s", out.entry.advice);
}

inline failure* failed_runtime_call(cudaError_t code, const char* call, source_location where,
                                    const call_details* details) noexcept {
  report out(error_kind::failed_call, consume_status(code), where);
  describe_failed_runtime_call(out, call, details);
  return out.finish();
}

inline failure* failed_library_call(const status_entry& status, explain_function explain, const char* call,
                                    source_location where, const call_details* details) noexcept {
  report out(error_kind::failed_call, status, where);
  describe_failed_library_call(out, explain, call, details);
  return out.finish();
}

CUGUARD_DETAIL_COLD_END
