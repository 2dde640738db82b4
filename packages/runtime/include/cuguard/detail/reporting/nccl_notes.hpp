// Remembers which NCCL communicators have failed. NCCL itself does not remember that for a blocking communicator.
#pragma once

#include <nccl.h>

#include "../os/process.h"

CUGUARD_DETAIL_BEGIN
namespace detail {

// A list entry for a communicator that an owner created, or that has failed. The lock of stderr protects the list.
struct communicator_note {
  ncclComm_t storage;
  bool has_failed;
  communicator_note* next;
};

CUGUARD_DETAIL_LOCAL communicator_note* communicator_notes = nullptr;

CUGUARD_DETAIL_LOCAL communicator_note* add_communicator(ncclComm_t communicator) {
  auto* const note = new communicator_note{communicator, false, nullptr};
  cuguard_detail_lock(stderr);
  note->next = communicator_notes;
  communicator_notes = note;
  cuguard_detail_unlock(stderr);
  return note;
}

// The link to a communicator's note, or to the end of the list. The caller holds the lock.
CUGUARD_DETAIL_LOCAL communicator_note** find_communicator(ncclComm_t communicator) noexcept {
  communicator_note** link = &communicator_notes;
  while (*link && (*link)->storage != communicator) link = &(*link)->next;
  return link;
}

// Takes the note out of the list, for the caller to delete. Null if there is none.
CUGUARD_DETAIL_LOCAL communicator_note* remove_communicator(ncclComm_t communicator) noexcept {
  cuguard_detail_lock(stderr);
  communicator_note** const link = find_communicator(communicator);
  communicator_note* const note = *link;
  if (note) *link = note->next;
  cuguard_detail_unlock(stderr);
  return note;
}

CUGUARD_DETAIL_LOCAL void note_failed_communicator(ncclComm_t communicator) {
  cuguard_detail_lock(stderr);
  communicator_note* const known = *find_communicator(communicator);
  (known ? known : add_communicator(communicator))->has_failed = true;
  cuguard_detail_unlock(stderr);
}

}  // namespace detail
CUGUARD_DETAIL_END
