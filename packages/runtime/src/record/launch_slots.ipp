// Finds the slot for a new launch, without ever waiting for another thread.
#pragma once

#include "launch_record.ipp"

CUGUARD_DETAIL_SOURCE_BEGIN

// Remembers that an unfinished launch is about to be overwritten, until a wait covers it.
[[gnu::always_inline]] inline void record_overwritten_launch(launch_record& record, const launch_entry& entry,
                                                             unsigned long long queued_at) noexcept {
  context_history& context = record.contexts[entry.context.id % context_capacity];
  const unsigned long long in_context = context_time(entry.context.id, queued_at);
  if (entry.stream != cudaStreamLegacy &&
      !covers(__atomic_load_n(&context.overwritten_unordered, __ATOMIC_RELAXED), in_context))
    __atomic_store_n(&context.overwritten_unordered, in_context, __ATOMIC_RELAXED);
  if (entry.kind == launch_kind::copy) return;

  stream_history& history = record.streams[entry.stream_id % stream_capacity];
  const unsigned long long word = stream_time(entry.stream_id, queued_at);
  const unsigned long long earlier = __atomic_load_n(&history.overwritten, __ATOMIC_RELAXED);
  if (CUGUARD_DETAIL_USUALLY(entry.stream_id && (earlier == 0 || (earlier ^ word) <= time_mask))) {
    __atomic_store_n(&history.overwritten_context, entry.context.id, __ATOMIC_RELAXED);
    if (word > earlier) __atomic_store_n(&history.overwritten, word, __ATOMIC_RELAXED);
    return;
  }
  const unsigned long long earlier_in_context = __atomic_load_n(&context.overwritten, __ATOMIC_RELAXED);
  const bool is_taken = (earlier_in_context ^ in_context) > time_mask && earlier_in_context != 0 &&
                        !covers(__atomic_load_n(&context.waited, __ATOMIC_RELAXED), earlier_in_context);
  if (entry.context.id == 0 || is_taken) {
    __atomic_store_n(&record.has_overwritten_untracked, true, __ATOMIC_RELAXED);
  } else if (!covers(earlier_in_context, in_context)) {
    __atomic_store_n(&context.overwritten, in_context, __ATOMIC_RELAXED);
  }
}

// Tries to lock and hold a slot for a new entry. It fails if the slot is locked or held, or its launch is known to be
// running or to be the cause of a fault. With `spares_queued`, it also fails if marks show the launch to be queued.
[[gnu::always_inline]] inline bool claim_slot(launch_record& record, launch_slot& slot, bool is_captured,
                                              bool spares_queued) noexcept {
  if (CUGUARD_DETAIL_RARELY(__atomic_exchange_n(&slot.is_busy, true, __ATOMIC_ACQUIRE))) return false;
  const unsigned long long queued_at = __atomic_load_n(&slot.queued_at, __ATOMIC_ACQUIRE);
  const launch_state state = is_captured ? launch_state::finished : state_of(record, slot.entry, queued_at);
  if (CUGUARD_DETAIL_RARELY(queued_at == held_slot || state >= launch_state::running ||
                            (state == launch_state::queued && spares_queued))) {
    __atomic_store_n(&slot.is_busy, false, __ATOMIC_RELEASE);
    return false;
  }
  if (state != launch_state::finished) record_overwritten_launch(record, slot.entry, queued_at);
  __atomic_store_n(&slot.queued_at, held_slot, __ATOMIC_RELAXED);
  return true;
}

[[gnu::always_inline]] inline launch_slot& slot_at(launch_record& record, bool is_captured,
                                                   unsigned long long position) noexcept {
  return record.slots[is_captured ? launch_capacity + position % captured_capacity : position % launch_capacity];
}

// Searches the ring twice from `start`, and spares queued launches on the first pass. Returns null if no slot can be
// claimed.
[[gnu::cold]] inline launch_slot* claim_later_slot(launch_record& record, bool is_captured,
                                                   unsigned long long start) noexcept {
  const unsigned capacity = is_captured ? captured_capacity : launch_capacity;
  for (unsigned step = 1; step < 2 * capacity; ++step) {
    launch_slot& slot = slot_at(record, is_captured, start + step);
    if (!claim_slot(record, slot, is_captured, step < capacity)) continue;
    __atomic_fetch_add(is_captured ? &record.captured.skipped : &record.launches.skipped, step, __ATOMIC_RELAXED);
    return &slot;
  }
  return nullptr;
}

// Returns a slot that is held and locked, and whose entry has its number, or null if none can be claimed. A copy takes
// a slot without being counted as a launch.
[[gnu::always_inline]] inline launch_slot* take_slot(launch_record& record, bool is_captured,
                                                     bool is_copy = false) noexcept {
  ring_cursor& ring = is_captured ? record.captured : record.launches;
  const unsigned long long number = __atomic_add_fetch(is_copy ? &ring.skipped : &ring.count, 1, __ATOMIC_RELAXED);
  const unsigned long long start = number + __atomic_load_n(is_copy ? &ring.count : &ring.skipped, __ATOMIC_RELAXED);
  launch_slot* slot = &slot_at(record, is_captured, start);
  if (!claim_slot(record, *slot, is_captured, true)) slot = claim_later_slot(record, is_captured, start);
  if (!slot) return nullptr;
  slot->entry.number = number;
  // Prefetch the following slot, so that the next launch finds it in the cache.
  const char* const next = reinterpret_cast<const char*>(slot + 1);
  __builtin_prefetch(next, 1);
  __builtin_prefetch(next + 64, 1);
  __builtin_prefetch(next + 128, 1);
  __builtin_prefetch(next + 192, 1);
  return slot;
}

// Takes a slot in the ring of captured launches.
[[gnu::cold]] inline launch_slot* take_captured_slot(launch_record& record) noexcept { return take_slot(record, true); }

// Flags a slot in the ring of launches for wait_for_other_streams to look at. The caller holds the slot's lock.
[[gnu::always_inline]] inline void flag_for_waiting_copies(launch_record& record, const launch_slot& slot) noexcept {
  const auto index = static_cast<unsigned>(&slot - record.slots);
  const unsigned long long bit = 1ull << index % 64;
  if (CUGUARD_DETAIL_RARELY(!(__atomic_load_n(&record.flagged_for_copies[index / 64], __ATOMIC_RELAXED) & bit)))
    __atomic_fetch_or(&record.flagged_for_copies[index / 64], bit, __ATOMIC_RELAXED);
}

// Lets a slot be reused, and its launch be covered by the waits that start from now on.
[[gnu::always_inline]] inline void release_slot(launch_record& record, launch_slot& slot) noexcept {
  __atomic_store_n(&slot.queued_at, __atomic_load_n(&record.clock, __ATOMIC_SEQ_CST), __ATOMIC_RELEASE);
}

CUGUARD_DETAIL_SOURCE_END
