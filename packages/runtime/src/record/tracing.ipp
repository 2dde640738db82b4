// What CUGUARD_TRACE adds before and after a launch.
#pragma once

#include <cstring>

#include "../os/clock.ipp"
#include "contexts.ipp"
#include "marks.ipp"

CUGUARD_DETAIL_COLD_BEGIN

inline trace_mode read_trace_mode(bool may_warn) noexcept {
  const char* const value = std::getenv("CUGUARD_TRACE");
  if (!value || !*value || std::strcmp(value, "off") == 0 || std::strcmp(value, "0") == 0) return trace_mode::off;
  if (std::strcmp(value, "marks") == 0) return trace_mode::marks;
  if (std::strcmp(value, "sync") == 0) return trace_mode::sync;
  if (may_warn)
    std::fprintf(stderr, "cuguard: CUGUARD_TRACE is \"%s\", which is not marks, sync or off, so nothing is traced\n",
                 value);
  return trace_mode::off;
}

// Returns the pointer_access that says whether a kernel on `device` can reach `pointer`.
inline unsigned char classify_pointer(const volatile void* pointer, int device) noexcept {
  cudaPointerAttributes found{};
  const char* const address = const_cast<const char*>(static_cast<const volatile char*>(pointer));
  // The second try is for a pointer to the end of an array.
  for (int back = 0; back < 2 && found.type == cudaMemoryTypeUnregistered; ++back) {
    if (const cudaError_t code = cudaPointerGetAttributes(&found, address - back))
      return clear_pending_error(code), reachable;
  }
  if (found.type == cudaMemoryTypeDevice && found.device != device && !found.devicePointer) {
    return static_cast<unsigned char>(on_device_0 + found.device);
  }
  if (found.type != cudaMemoryTypeUnregistered) return reachable;
  int reaches_any_memory = 1;
  clear_pending_error(cudaDeviceGetAttribute(&reaches_any_memory, cudaDevAttrPageableMemoryAccess, device));
  return reaches_any_memory ? reachable : unknown_memory;
}

// Counts the work queued on a stream, and keeps a replay from joining a long queue. Driver 580 crashes if the context
// is lost while cudaGraphLaunch waits for room in a stream's queue, and marks fill that sooner. So a replay first lets
// a backlog clear, though not for so long that work which depends on it would hang.
inline void limit_backlog(launch_record& record, const launch_entry& entry) noexcept {
  unsigned& backlog = record.backlogs[entry.stream_id % 256];
  if (entry.kind == launch_kind::replay && __atomic_load_n(&backlog, __ATOMIC_RELAXED) >= 64) {
    const internal_calls internal;
    const double end = os::seconds_now() + 0.5;
    while (cudaStreamQuery(entry.stream) == cudaErrorNotReady && os::seconds_now() < end) os::yield();
    __atomic_store_n(&backlog, 0u, __ATOMIC_RELAXED);
  }
  __atomic_add_fetch(&backlog, 1 + entry.position, __ATOMIC_RELAXED);
}

inline thread_local bool holds_stream_lock = false;

// Runs before a traced launch is queued. It checks the pointers among the arguments, and queues the first mark. Under
// CUGUARD_TRACE=sync, a process with one thread first waits for the device, so that a later fault must be this
// launch's.
inline void trace_start(launch_in_progress& launch) noexcept {
  launch_record& record = *launch.record;
  launch_entry& entry = launch.slot->entry;
  const bool is_captured = launch.stream.capture != cudaStreamCaptureStatusNone;
  if (module_recorder.trace == trace_mode::sync && !is_captured)
    launch.is_alone = os::is_only_thread() && drain_device() == cudaSuccess;

  unsigned char accesses[argument_capacity] = {};
  for (unsigned i = 0; i < entry.argument_count && i < argument_capacity; ++i) {
    if (entry.arguments[i].pointee) accesses[i] = classify_pointer(entry.arguments[i].pointee, entry.device);
  }

  // Threads that share a stream take turns, so that their marks do not interleave. A thread goes ahead without the lock
  // after a second: the holder may be waiting for it, and the cost is only a second suspect.
  os::mutex& turn = record.stream_locks[launch.stream.id % 256];
  if (launch.stream.id && entry.kind != launch_kind::scope && !holds_stream_lock && turn.lock_within_a_second()) {
    launch.stream_lock = &turn;
    holds_stream_lock = true;
  }
  if (entry.stream_id) {
    limit_backlog(record, entry);
    update_gpu_pace(record, entry);
  }
  if (entry.mark && !queue_mark(record, entry, false)) give_up_marks(*launch.slot);
  if (entry.argument_count == 0) return;
  const slot_lock lock(*launch.slot);
  std::memcpy(entry.accesses, accesses, sizeof accesses);
}

// Runs after a traced launch. It queues the last mark, and under CUGUARD_TRACE=sync waits for the launch. Returns the
// status of that wait if it shows a lost context, and otherwise success.
inline cudaError_t trace_end(launch_in_progress& launch, bool was_queued) noexcept {
  launch_entry& entry = launch.slot->entry;
  // A capture may have begun or ended inside a scope.
  stream_state now = launch.stream;
  const bool is_alive = entry.kind != launch_kind::scope || query_stream(entry.stream, now);
  const bool is_captured = now.capture != cudaStreamCaptureStatusNone;
  if (was_queued && entry.mark && is_alive) {
    const bool is_marked =
        now.capture == launch.stream.capture &&
        (is_captured ? capture_last_mark(*launch.record, entry) : queue_mark(*launch.record, entry, true));
    if (!is_marked) give_up_marks(*launch.slot);
  }
  if (launch.stream_lock) {
    launch.stream_lock->unlock();
    holds_stream_lock = false;
  }
  if (module_recorder.trace != trace_mode::sync || !was_queued || is_captured) return cudaSuccess;

  const internal_calls internal;
  const cudaError_t code =
      entry.stream && is_alive && !launch.is_alone ? cudaStreamSynchronize(entry.stream) : drain_device();
  const bool is_fatal = code != cudaSuccess && look_up(code).fatal;
  const bool is_proven_cause = is_fatal && launch.is_alone && os::is_only_thread();
  const slot_lock lock(*launch.slot);
  entry.is_proven_cause = is_proven_cause;
  if (code == cudaSuccess && !entry.mark) entry.number = 0;  // nothing else would show that it has finished
  return is_fatal ? code : cudaSuccess;
}

CUGUARD_DETAIL_COLD_END
