// Implements the slow paths of the public checks, and the checks that the rest of src makes.
#pragma once

#include <cuguard/reporting/checks.hpp>
#include <exception>

#include "failed_call.ipp"
#include "result.ipp"

CUGUARD_DETAIL_COLD_BEGIN

inline failure* take_skip_failure(const char* call, source_location where, unsigned long long stream_id) noexcept {
  this_process();  // until a module has found the process's state, every check comes here
  const record_reader* const reader = may_have_skips() ? find_reader() : nullptr;
  if (!reader) return nullptr;
  report out(error_kind::out_of_bounds, find_runtime_status(cudaErrorInvalidValue), where);
  if (!reader->describe_skips(out, stream_id, sink_into(out))) return nullptr;
  out.fact("call", "%.1000s", call);
  out.place("noticed", where);
  out.current_line().add(", after %.1000s, by cuguard as %s (%d)", call, out.entry.name, out.entry.code);
  out.line("The kernel went on, so its results may be wrong. The CUDA context is still usable.");
  failure* const found = out.finish();
  found->is_skip = true;
  return found;
}

inline failure* take_skip_failure_to_raise(const char* call, source_location where,
                                           unsigned long long stream_id) noexcept {
  return std::uncaught_exceptions() > 0 ? nullptr : take_skip_failure(call, where, stream_id);
}

inline bool allow_status(const status_entry& status) noexcept {
  cuguard_detail_mark_handled(status.library, status.code);
  return !status.fatal;
}

inline bool allow_runtime_status(cudaError_t code) noexcept { return allow_status(consume_status(code)); }

inline failure* pending_failure(cudaError_t code, const char* next, source_location where) noexcept {
  report out(error_kind::pending_error, look_up(code), where);
  describe_pending_error(out, next);
  return out.finish();
}

CUGUARD_DETAIL_COLD_END

// These are the checks that the rest of src makes. Each returns null if all is well.
CUGUARD_DETAIL_SOURCE_BEGIN

[[nodiscard]] inline failure* check_status(cudaError_t code, const char* call, source_location where) noexcept {
  return CUGUARD_DETAIL_USUALLY(code == cudaSuccess) ? nullptr : failed_runtime_call(code, call, where, nullptr);
}

// Fails if an earlier call left an error pending. The runtime keeps each thread's last error until someone asks, so
// checking before the operation named `next` ensures that an error found after it is that operation's own.
[[nodiscard]] inline failure* check_nothing_pending(const char* next, source_location where) noexcept {
  const cudaError_t pending = cudaGetLastError();
  return CUGUARD_DETAIL_USUALLY(pending == cudaSuccess) ? nullptr : pending_failure(pending, next, where);
}

[[nodiscard]] inline failure* check_nothing_skipped(const char* call, source_location where,
                                                    unsigned long long stream_id) noexcept {
  return CUGUARD_DETAIL_RARELY(may_have_skips()) ? take_skip_failure_to_raise(call, where, stream_id) : nullptr;
}

// Checks a wait's status, then for a pending error, and then for skipped accesses. A wait that passes says that results
// are ready, which is untrue if an earlier launch was refused. CUDA's own waits miss that.
[[nodiscard]] inline failure* check_wait(cudaError_t code, const char* call, source_location where,
                                         unsigned long long stream_id = 0) noexcept {
  if (failure* const found = check_status(code, call, where)) return found;
  if (failure* const found = check_nothing_pending(call, where)) return found;
  return check_nothing_skipped(call, where, stream_id);
}

CUGUARD_DETAIL_SOURCE_END
