// The explain_function for NCCL: see failed_call.hpp.
#pragma once

#include <nccl.h>

#include "nccl_notes.hpp"
#include "report.hpp"

CUGUARD_DETAIL_BEGIN
namespace detail {

CUGUARD_DETAIL_LOCAL status_entry look_up_nccl(ncclResult_t code) noexcept;

// Adds NCCL's own message to a report, with the state of the communicator.
CUGUARD_DETAIL_LOCAL bool explain_nccl(report& out, void* communicator) noexcept {
  // NCCL keeps one message for the whole process, and not every failure replaces it.
  const char* last = ncclGetLastError(nullptr);
  if (last && *last) {
    out.line("NCCL's last error, perhaps from an earlier call: %.1000s", last);
    out.fact("last_error", "%.1000s", last);
  }
  ncclResult_t state = ncclSuccess;
  if (communicator && ncclCommGetAsyncError(static_cast<ncclComm_t>(communicator), &state) == ncclSuccess &&
      state != ncclSuccess) {
    const char* name = look_up_nccl(state).name;
    out.line("the communicator's asynchronous status is %s (%d)", name, static_cast<int>(state));
    out.fact("asynchronous_status", "%s", name);
  }
  // Mark the communicator as failed, unless the only problem was a bad argument, which leaves it usable.
  if (communicator && (out.entry.code != ncclInvalidArgument || (state != ncclSuccess && state != ncclInProgress)))
    note_failed_communicator(static_cast<ncclComm_t>(communicator));
  return false;
}

}  // namespace detail
CUGUARD_DETAIL_END
