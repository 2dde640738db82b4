// Looks up the name of a status and the advice for it, and clears the runtime's pending error.
#pragma once

#include <cuguard/detail/failure/runtime_statuses.h>
#include <cuguard/detail/os/run_interface.h>
#include <cstring>
#include <cuguard/detail/failure/status_table.hpp>

CUGUARD_DETAIL_COLD_BEGIN

inline status_entry find_status(const char* library, const cuguard_detail_status_row* rows, int code) noexcept {
  while (rows->name && rows->code != code) ++rows;
  return {code, rows->fatal, rows->name, rows->advice, library};
}

// Looks a status up in cuguard's table for the CUDA runtime. It makes no CUDA call, so it also suits programs that do
// not link cudart.
inline status_entry find_runtime_status(int code) noexcept {
  return find_status("runtime", cuguard_detail_runtime_statuses(), code);
}

constexpr const char* watchdog_advice =
    "This device has a time limit for kernels, as one that drives a display does, and a kernel passed it. Run the work "
    "in slices, or on another GPU. A bad index can also keep a loop from ending.";

// Looks up a status of the runtime. If the toolkit or the status is newer than cuguard's table, the runtime itself
// supplies the name and the advice.
inline status_entry look_up(cudaError_t code) noexcept {
  status_entry entry = find_runtime_status(static_cast<int>(code));
  int device = 0, has_limit = 0;
  if (code == cudaErrorLaunchTimeout && cudaGetDevice(&device) == cudaSuccess) {
    (void)cudaDeviceGetAttribute(&has_limit, cudaDevAttrKernelExecTimeout, device);
  }
  if (has_limit) entry.advice = watchdog_advice;
  if (!entry.name) entry.name = cudaGetErrorName(code);
  if (!entry.advice) entry.advice = cudaGetErrorString(code);
  return entry;
}

// Marks `code` as handled, and clears the runtime's pending error if it is that status. A different pending error stays
// for the next check to report.
inline void clear_pending_error(cudaError_t code) noexcept {
  if (code != cudaSuccess) cuguard_detail_mark_handled("runtime", code);
  if (cudaPeekAtLastError() == code) (void)cudaGetLastError();
}

// Looks up a status that a call has just returned, and clears it from the pending error, since the caller now handles
// it.
inline status_entry consume_status(cudaError_t code) noexcept {
  clear_pending_error(code);
  return look_up(code);
}

// Returns the code of a status from the runtime or the driver, which number theirs alike. Returns 0 for a status from
// any other library.
inline int core_status(const status_entry& entry) noexcept {
  return std::strcmp(entry.library, "runtime") == 0 || std::strcmp(entry.library, "driver") == 0 ? entry.code : 0;
}

inline bool is_capture_status(int code) noexcept {
  return code >= cudaErrorStreamCaptureUnsupported && code <= cudaErrorStreamCaptureWrongThread;
}

CUGUARD_DETAIL_COLD_END
