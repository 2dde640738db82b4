// Adds a launch to the record, in three steps: locate_launch, start_launch and end_launch. The entry is written before
// the launch is queued, since another thread may meet its fault at once.
#pragma once

#include <cstdlib>

#include "file_tokens.ipp"
#include "launch_slots.ipp"
#include "tracing.ipp"

CUGUARD_DETAIL_COLD_BEGIN

// The fallback for locate_launch. The driver's queries fail on a thread that has not used CUDA yet, and after
// cudaDeviceReset. The launch would create the context anyway, so this makes the runtime do that now, and tries again.
// The code inside a scope may still choose a device, so a scope creates no context unless it is traced.
inline bool locate_without_context(launch_in_progress& launch, launch_kind kind, cudaStream_t stream) noexcept {
  launch.uses_fast_path = false;
  launch.stream = {};
  int device = 0;
  if (kind == launch_kind::scope && module_driver.current_device(&device) != 0 &&
      module_recorder.trace == trace_mode::off)
    return true;
  cudaStreamCaptureStatus ignored;
  clear_pending_error(cudaStreamIsCapturing(stream ? stream : cudaStreamPerThread, &ignored));
  return find_target(*launch.record, stream, launch);
}

CUGUARD_DETAIL_COLD_END

CUGUARD_DETAIL_SOURCE_BEGIN

// What a caller knows of a launch, for start_launch to write into its entry.
struct launch_description {
  // Without this constructor, g++ zeroes the whole object with `rep stos`, which slows every launch.
  [[gnu::always_inline]] launch_description(launch_kind its_kind, cudaStream_t its_stream, source_location place,
                                            const char* its_label = nullptr) noexcept
      : kind(its_kind), stream(its_stream), where(place), label(its_label) {}

  launch_kind kind;
  cudaStream_t stream;  // null if it is not known
  source_location where;
  const char* label;
  const void* kernel = nullptr;
  uint3 grid = {};
  uint3 block = {};
  const argument* arguments = nullptr;
  unsigned argument_count = 0;
  bool has_visible_pointers = false;
  unsigned graph = 0;
  unsigned graph_size = 0;
};

[[gnu::always_inline]] inline void write_launch(launch_entry& entry, const launch_description& launch) noexcept {
  entry.kernel = launch.kernel;
  entry.label = launch.label;
  entry.where = launch.where;
  entry.module = module_recorder.serial;
  entry.grid = launch.grid;
  entry.block = launch.block;
  entry.kind = launch.kind;
  entry.has_visible_pointers = launch.has_visible_pointers && launch.argument_count <= argument_capacity;
  entry.argument_count = launch.argument_count;
  std::memset(entry.accesses, reachable, sizeof entry.accesses);
  for (unsigned i = 0; i < launch.argument_count && i < argument_capacity; ++i)
    entry.arguments[i] = launch.arguments[i];
}

// Finds the stream and the context that a launch goes to, which its views' tokens depend on. `stream` is null if it is
// not known. A launch whose stream cannot be queried is going to fail, and is left out of the record.
inline void locate_launch(launch_in_progress& launch, launch_record* record, launch_kind kind,
                          cudaStream_t stream) noexcept {
  launch.record = record;
  if (CUGUARD_DETAIL_RARELY(!record)) return;
  if (!find_target(*launch.record, stream, launch) && !locate_without_context(launch, kind, stream))
    launch.record = nullptr;
}

// Writes the stream's id, the context and the device into an entry. The caller holds the slot's lock.
[[gnu::always_inline]] inline void write_target(launch_entry& entry, const work_target& to) noexcept {
  entry.stream_id = to.stream.id;
  entry.context = to.context;
  entry.device = to.context.device;
  entry.is_blocking = to.is_blocking;
}

// The slow path of start_launch, taken while tracing is on or a capture is open.
[[gnu::cold]] inline void start_unusual_launch(launch_in_progress& launch) noexcept {
  launch.uses_fast_path = false;
  const capture_hooks* const captures = __atomic_load_n(&launch.record->head.captures, __ATOMIC_ACQUIRE);
  if (captures) launch.node_before = captures->before_launch(*launch.record, *launch.slot);
  if (module_recorder.trace != trace_mode::off) trace_start(launch);
}

// Takes a slot for a launch that has been located, and writes its entry. It is inlined so that `described` is written
// straight into the entry.
[[gnu::always_inline]] inline void start_launch(launch_in_progress& launch, const launch_description& described,
                                                source_file* file = nullptr) noexcept {
  launch_record* const record = launch.record;
  if (CUGUARD_DETAIL_RARELY(!record)) return;
  set_file_tokens(file, launch.context);
  const bool is_captured = launch.stream.capture != cudaStreamCaptureStatusNone;
  launch.slot = is_captured ? take_captured_slot(*record) : take_slot(*record, false);
  if (CUGUARD_DETAIL_RARELY(!launch.slot)) return;

  launch_entry& entry = launch.slot->entry;
  write_target(entry, launch);
  entry.stream = described.stream;
  entry.thread = thread_id();
  entry.graph = is_captured ? 0 : described.graph;
  entry.position = described.graph_size;
  // Until its first mark is seen, a marked launch counts as queued.
  entry.mark = CUGUARD_DETAIL_RARELY(module_recorder.trace != trace_mode::off) && described.stream
                   ? static_cast<unsigned>(launch.slot - record->slots) + 1
                   : 0;
  entry.mark_value = static_cast<unsigned>(entry.number << 1 | 1ull << 31);
  entry.is_proven_cause = entry.is_updated = entry.is_handle_exposed = false;
  write_launch(entry, described);
  if (!is_captured) flag_for_waiting_copies(*record, *launch.slot);
  __atomic_store_n(&launch.slot->is_busy, false, __ATOMIC_RELEASE);

  if (module_recorder.trace != trace_mode::off || __atomic_load_n(&record->open_capture_count, __ATOMIC_RELAXED)) {
    start_unusual_launch(launch);
  }
}

// Calls start_launch for a chevron launch or a scope, whose kernel and arguments are not known.
inline void start_opaque_launch(launch_in_progress& launch, launch_kind kind, cudaStream_t stream,
                                source_location where, const char* label, source_file* file) noexcept {
  start_launch(launch, {kind, stream, where, label}, file);
}

// The slow path of end_launch, for a launch that failed, is traced, began with no context, or began during a capture.
[[gnu::cold]] inline cudaError_t end_unusual_launch(launch_in_progress& launch, cudaError_t code) noexcept {
  launch_slot& slot = *launch.slot;
  // A scope may hold healthy launches beside a refused one, and under CUDA_LAUNCH_BLOCKING a launch returns its own
  // fault.
  const bool was_queued = code == cudaSuccess || slot.entry.kind == launch_kind::scope ||
                          (std::getenv("CUDA_LAUNCH_BLOCKING") && look_up(code).fatal);
  const bool lacks_context = launch.context.id == 0;  // a scope may have chosen one by now
  if (lacks_context) launch.context = current_context(launch.record);
  const cudaError_t fault = module_recorder.trace == trace_mode::off ? cudaSuccess : trace_end(launch, was_queued);
  if (!was_queued || lacks_context) {
    const slot_lock lock(slot);
    write_target(slot.entry, launch);
    if (!was_queued) slot.entry.number = 0;
  }
  const capture_hooks* const captures = __atomic_load_n(&launch.record->head.captures, __ATOMIC_ACQUIRE);
  const bool is_captured = launch.stream.capture != cudaStreamCaptureStatusNone;
  const bool is_in_graph =
      captures && was_queued && captures->after_launch(*launch.record, slot, is_captured, launch.node_before);
  if (!is_in_graph) release_slot(*launch.record, slot);
  return fault;
}

// Completes the entry of a launch that returned `code`. Returns success, unless the wait that CUGUARD_TRACE=sync adds
// finds the context lost, in which case it returns that fault.
[[gnu::always_inline]] inline cudaError_t end_launch(launch_in_progress& launch, cudaError_t code) noexcept {
  if (CUGUARD_DETAIL_RARELY(!launch.slot)) return cudaSuccess;
  if (code != cudaSuccess || !launch.uses_fast_path) return end_unusual_launch(launch, code);
  release_slot(*launch.record, *launch.slot);
  return cudaSuccess;
}

// What a report calls the wait that end_launch makes.
constexpr const char* traced_wait = "the wait that CUGUARD_TRACE=sync adds";

CUGUARD_DETAIL_SOURCE_END
