// Marks are words of the host's memory that a stream writes before and after a launch. They show how far the stream
// got, and can still be read once the context is lost.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>

#include "../failure/statuses.ipp"
#include "recorder.ipp"

CUGUARD_DETAIL_COLD_BEGIN

// Where a stream is in its capture.
struct capture_position {
  unsigned long long id = 0;               // 0 if the stream is not being captured
  const cudaGraphNode_t* nodes = nullptr;  // the nodes that the next captured node will depend on
  std::size_t count = 0;
};

inline capture_position position_in_capture(cudaStream_t stream) noexcept {
  capture_position at;
  cudaStreamCaptureStatus status = cudaStreamCaptureStatusNone;
#if CUDART_VERSION >= 13000
  const cudaError_t code = cudaStreamGetCaptureInfo(stream, &status, &at.id, nullptr, &at.nodes, nullptr, &at.count);
#else
  const cudaError_t code = cudaStreamGetCaptureInfo(stream, &status, &at.id, nullptr, &at.nodes, &at.count);
#endif
  clear_pending_error(code);
  return code == cudaSuccess && status == cudaStreamCaptureStatusActive ? at : capture_position{};
}

// Tracks whether the GPU keeps up with this thread. Every eighth launch is sampled, and the GPU is behind if the
// previous sample has not finished by then.
struct pace {
  unsigned launches;
  unsigned mark;
  unsigned finished_value;
  bool is_behind;
};
inline thread_local pace gpu_pace = {};

inline void update_gpu_pace(const launch_record& record, const launch_entry& entry) noexcept {
  pace& own = gpu_pace;
  if (own.launches++ % 8 != 0) return;
  own.is_behind = own.mark && __atomic_load_n(&record.marks[own.mark - 1], __ATOMIC_RELAXED) != own.finished_value;
  own.mark = entry.mark;
  own.finished_value = entry.mark_value + 1;
}

// Queues the mark before a launch, or with `is_last` the one after it. Returns false on failure. cuStreamWriteValue32
// costs the host less than a memset and the GPU more, so it is used while the GPU keeps up. A capture gets the memset,
// since some kinds of graph can only contain that.
inline bool queue_mark(launch_record& record, const launch_entry& entry, bool is_last) noexcept {
  const unsigned value = entry.mark_value + is_last;
  const std::size_t offset = (entry.mark - 1) * sizeof(unsigned);
  std::uintptr_t marks = __atomic_load_n(&module_recorder.marks, __ATOMIC_RELAXED);
  const bool may_write = marks && entry.stream_id && module_driver.write_word && !gpu_pace.is_behind;
  if (may_write && module_driver.write_word(entry.stream, marks + offset, value, 0) == 0) return true;
  const int code = marks ? module_driver.set_words(marks + offset, value, 1, entry.stream) : cudaErrorInvalidValue;
  if (code != cudaErrorInvalidValue) return code == 0;
  if (marks) cuguard_detail_mark_handled("driver", code);
  marks = pin(record.marks, sizeof record.marks);  // for the first time, or after cudaDeviceReset
  __atomic_store_n(&module_recorder.marks, marks, __ATOMIC_RELAXED);
  return marks && module_driver.set_words(marks + offset, value, 1, entry.stream) == 0;
}

// Queues the mark after a captured launch. Programs find a captured kernel's node by asking for the stream's
// dependencies, so this puts the kernel back among those, ahead of the mark.
inline bool capture_last_mark(launch_record& record, const launch_entry& entry) noexcept {
  cudaGraphNode_t nodes[16];
  const capture_position before = position_in_capture(entry.stream);
  const bool can_keep = before.count > 0 && before.count < 16;
  if (can_keep) std::memcpy(nodes, before.nodes, before.count * sizeof *nodes);
  if (!queue_mark(record, entry, true)) return false;
  const capture_position after = position_in_capture(entry.stream);
  if (!can_keep || after.count != 1) return true;
  nodes[before.count] = after.nodes[0];
#if CUDART_VERSION >= 13000
  clear_pending_error(cudaStreamUpdateCaptureDependencies(entry.stream, nodes, nullptr, before.count + 1,
                                                          cudaStreamSetCaptureDependencies));
#else
  clear_pending_error(
      cudaStreamUpdateCaptureDependencies(entry.stream, nodes, before.count + 1, cudaStreamSetCaptureDependencies));
#endif
  return true;
}

// Stops using a launch's marks after one could not be queued. In a lost context they are kept: nothing more runs there,
// so the marks written so far are still true.
inline void give_up_marks(launch_slot& slot) noexcept {
  stream_state ignored;
  if (!query_stream(slot.entry.stream, ignored)) return;
  const slot_lock lock(slot);
  slot.entry.mark = 0;
}

CUGUARD_DETAIL_COLD_END
