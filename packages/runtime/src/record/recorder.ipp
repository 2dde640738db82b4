// What this module keeps for itself once it has joined the launch record, and how it tells the record of waits.
#pragma once

#include <cuguard/detail/record/checkpoint.hpp>
#include <cuguard/detail/record/launch_in_progress.hpp>

#include "driver_functions.ipp"
#include "launch_record.ipp"

CUGUARD_DETAIL_SOURCE_BEGIN

enum class trace_mode { off, marks, sync };

struct recorder {
  trace_mode trace;
  unsigned serial;       // this module's number in the record
  std::uintptr_t marks;  // the device's address of the record's `marks`, once those are pinned
  const capture_hooks* captures;
  int exiting_thread;  // the thread that ran this module's exit handler, or 0 while the module is active
};

inline recorder module_recorder = {};

// Reads a stream's capture status, and its id unless it is being captured: asking for the id would invalidate the
// capture. Returns false if the driver fails.
[[gnu::always_inline]] inline bool query_stream(cudaStream_t stream, stream_state& state) noexcept {
  if (CUGUARD_DETAIL_RARELY(module_driver.is_capturing(stream, &state.capture) != 0)) return false;
  return CUGUARD_DETAIL_RARELY(state.capture != cudaStreamCaptureStatusNone) ||
         module_driver.stream_id(stream, &state.id) == 0;
}

// Tells the record that the work before a checkpoint has finished.
inline void record_stream_wait(checkpoint passed) noexcept {
  launch_record* const record = passed.stream_id ? module_record() : nullptr;
  if (!record) return;
  stream_history& history = record->streams[passed.stream_id % stream_capacity];
  const unsigned long long word = stream_time(passed.stream_id, passed.time);
  // This store may overwrite another thread's later wait. That is safe: the record then only knows of less finished
  // work.
  if (!covers(__atomic_load_n(&history.waited, __ATOMIC_RELAXED), word))
    __atomic_store_n(&history.waited, word, __ATOMIC_RELAXED);
  unsigned long long overwritten = __atomic_load_n(&history.overwritten, __ATOMIC_RELAXED);
  if (overwritten && covers(word, overwritten))
    __atomic_compare_exchange_n(&history.overwritten, &overwritten, 0, false, __ATOMIC_RELAXED, __ATOMIC_RELAXED);
}

CUGUARD_DETAIL_SOURCE_END
