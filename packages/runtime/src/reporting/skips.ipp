// Reports the accesses that guards have skipped, once a check has passed.
#pragma once

#include "guard_report.ipp"

CUGUARD_DETAIL_COLD_BEGIN

// Describes the check or the wait that is looking for skipped accesses.
struct skip_reader {
  static skip_reader at_end() noexcept { return {0, true}; }

  unsigned long long stream_id;  // the stream that was waited for; 0 for a call that may have waited for anything
  bool is_last;                  // the process is exiting, or the module is being unloaded
};

// Whether a skip has been reported to another thread, and is kept for the thread that launched its kernel. A check
// cannot tell what its call waited for, so it reports any thread's skip. The launching thread must still get the report
// too, or its own wait would pass. The claim of a kept record has only the origin's bits. At most half of the records
// are kept like that.
inline bool is_kept_for_launcher(guard_token claim) noexcept { return (claim & address_bits) == 0; }

inline void free_skip(fault_record& fault, unsigned long long& claim) noexcept {
  __atomic_store_n(&fault.state, vacant, __ATOMIC_RELEASE);
  __atomic_store_n(&claim, 0, __ATOMIC_RELEASE);
}

// Reports the skip record at `index` if `reader` should see it, and then frees it or keeps it for the launching thread.
// Returns whether it was reported. The first record starts the report, and each further one adds a line.
inline bool take_skip(report& out, launch_record& record, guard_memory& memory, unsigned index, skip_reader reader,
                      bool is_first) noexcept {
  unsigned long long& claim = memory.faults.claims[index];
  const guard_token token = __atomic_load_n(&claim, __ATOMIC_ACQUIRE);
  if (token == 0) return false;
  const unsigned long long origin = __atomic_load_n(&record.origins[token >> 48], __ATOMIC_RELAXED);
  const auto launcher = static_cast<int>(origin & 0xffffff);
  const bool is_own = !reader.is_last && (origin == 0 || launcher == thread_id() || origin >> 24 == reader.stream_id);
  fault_record& fault = memory.faults.skipped[index];
  if (!is_own && is_kept_for_launcher(token)) {
    if (!os::is_thread_alive(launcher)) free_skip(fault, claim);
    return false;
  }
  if (!is_own && reader.stream_id != 0) return false;
  if (__atomic_load_n(&fault.state, __ATOMIC_ACQUIRE) != written) return false;
  if (is_first) {
    describe_guard_fault(out, memory, fault);
  } else {
    out.place("also", {fault.file, fault.line});
    add_message(out.current_line().add(", "), nullptr, fault.found, fault.message);
    if (const char* const name = buffer_of(memory, fault); *name) out.current_line().add(", in buffer %s", name);
  }
  if (!is_own && !reader.is_last && index < skip_capacity / 2 && os::is_thread_alive(launcher)) {
    __atomic_store_n(&claim, token >> 48 << 48, __ATOMIC_RELEASE);
  } else {
    free_skip(fault, claim);
  }
  return true;
}

inline bool has_claims(const launch_record& record) noexcept {
  for (guard_memory* memory = __atomic_load_n(&record.guards, __ATOMIC_ACQUIRE); memory; memory = memory->next) {
    for (const unsigned long long& claim : memory->faults.claims) {
      if (__atomic_load_n(&claim, __ATOMIC_SEQ_CST)) return true;
    }
  }
  return false;
}

// Clears the process's skip signal if no record is claimed. A kernel may raise the signal at any moment, so the claims
// are read again after it is cleared. Meanwhile `holders` keeps other threads from seeing it clear.
inline void lower_skip_signal(const launch_record& record) noexcept {
  if (has_claims(record)) return;
  auto& signal = this_process().skips.parts;
  __atomic_add_fetch(&signal.holders, 1, __ATOMIC_SEQ_CST);
  __atomic_store_n(&signal.is_raised, 0u, __ATOMIC_SEQ_CST);
  if (has_claims(record)) __atomic_store_n(&signal.is_raised, 1u, __ATOMIC_SEQ_CST);
  __atomic_sub_fetch(&signal.holders, 1, __ATOMIC_SEQ_CST);
}

// Reports all the skips that `reader` should see. Returns false if there are none.
inline bool take_skips(report& out, launch_record& record, skip_reader reader) noexcept {
  // Threads take turns, so that one does not pass over a record that another is about to keep for it.
  record.skip_lock.lock();
  bool has_any = false;
  for (guard_memory* memory = __atomic_load_n(&record.guards, __ATOMIC_ACQUIRE); memory; memory = memory->next) {
    for (unsigned i = 0; i < skip_capacity; ++i) has_any |= take_skip(out, record, *memory, i, reader, !has_any);
  }
  record.skip_lock.unlock();
  lower_skip_signal(record);
  return has_any;
}

// The callback record_reader::describe_skips.
inline bool describe_skips(failure_head& asked, unsigned long long stream_id, report_sink sink) noexcept {
  report out(asked);
  if (!take_skips(out, *record_of(find_record()), {stream_id, false})) return false;
  send_report(out, asked, sink);
  return true;
}

CUGUARD_DETAIL_COLD_END
