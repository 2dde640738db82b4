// How owned::ncclComm_t stores and releases its communicator.
#pragma once

#include <nccl.h>

#include <exception>

#include "../os/clock.hpp"
#include "../reporting/nccl_notes.hpp"
#include "owner.hpp"

CUGUARD_DETAIL_BEGIN
namespace detail {

struct ncclComm_t_resource {
  using handle = ::ncclComm_t;
  static constexpr const char* release_call = "the release of a communicator";
  static constexpr bool ends_overdue_work = true;

  // Returns heap storage for a new communicator's handle. A local variable would not do: up to 2.17, NCCL reads and
  // writes the handle through its address long after the call has returned, if the communicator is non-blocking or the
  // call is in a group.
  CUGUARD_DETAIL_LOCAL static handle& new_storage() { return add_communicator(nullptr)->storage; }

  // NCCL requires a communicator that has failed to be aborted. Destroying it fails halfway and leaves a group open, in
  // which this thread's later operations are queued and never run. Destroying also waits for the communicator's
  // operations, which may never end once a deadline has passed or an exception has cut an exchange short.
  CUGUARD_DETAIL_LOCAL static ncclResult_t release(handle held) noexcept {
    communicator_note* const note = remove_communicator(held);
    const bool was_reported = note && note->has_failed;
    const bool gives_up = was_reported || std::uncaught_exceptions() > 0 || has_overdue_work();
    ncclResult_t state = ncclSuccess;
    while (ncclCommGetAsyncError(held, &state) == ncclSuccess && state == ncclInProgress && !gives_up)
      os::sleep_for(1e-4);
    ncclResult_t code = gives_up || state != ncclSuccess ? ncclCommAbort(held) : ncclCommDestroy(held);
    if (code == ncclInProgress) code = ncclSuccess;
    if (code == ncclSuccess && state != ncclInProgress && !was_reported) code = state;  // report a missed failure
    delete note;
    return code;
  }
};

}  // namespace detail
CUGUARD_DETAIL_END
