// Enters a launch in the record. It goes in before it is queued, since another thread may meet its fault at once.
#pragma once

#include <cstdlib>

#include "../guards/file_token.hpp"
#include "launch_slots.hpp"
#include "tracing.hpp"

CUGUARD_DETAIL_BEGIN
namespace detail {

struct launch_description {
  launch_kind kind;
  cudaStream_t stream;  // null if it is not known
  source_location where;
  const char* label = nullptr;
  const void* kernel = nullptr;
  uint3 grid = {};
  uint3 block = {};
  const argument* arguments = nullptr;
  unsigned argument_count = 0;
  unsigned graph = 0;
  unsigned graph_size = 0;
};

CUGUARD_DETAIL_TRIVIAL inline void write_launch(launch_entry& entry, const launch_description& launch) noexcept {
  entry.kernel = launch.kernel;
  entry.label = launch.label;
  entry.where = launch.where;
  entry.module = own_recorder.serial;
  entry.grid = launch.grid;
  entry.block = launch.block;
  entry.kind = launch.kind;
  entry.argument_count = launch.argument_count;
  std::memset(entry.reaches, reachable, sizeof entry.reaches);
  for (unsigned i = 0; i < launch.argument_count && i < argument_capacity; ++i)
    entry.arguments[i] = launch.arguments[i];
}

// The driver's queries fail on a thread that has not used CUDA yet. A launch is about to change that; what is inside a
// scope, or a chevron launch's arguments, may still choose a device, so that is left to them unless marks are wanted.
CUGUARD_DETAIL_COLD bool identify_slowly(const launch_description& launch, stream_state& stream, int& device) noexcept {
  const bool is_certain = launch.kind == launch_kind::kernel || launch.kind == launch_kind::replay;
  if (own_recorder.current_device(&device) != 0 && !is_certain && own_recorder.trace == trace_mode::off) {
    device = unknown_device;
    return true;
  }
  settle(cudaStreamIsCapturing(launch.stream ? launch.stream : cudaStreamPerThread, &stream.capture));
  stream = {};
  return own_recorder.current_device(&device) == 0 && (!launch.stream || identify(launch.stream, stream));
}

CUGUARD_DETAIL_COLD void start_unusual_launch(launch_in_progress& launch) noexcept {
  launch.is_plain = false;
  const capture_hooks* const captures = __atomic_load_n(&launch.record->captures, __ATOMIC_ACQUIRE);
  if (captures) captures->before_launch(launch);
  if (own_recorder.trace != trace_mode::off) trace_start(launch);
}

// A launch whose stream cannot be asked about is going to fail, and is left out.
CUGUARD_DETAIL_LOCAL void start_launch(launch_in_progress& launch, const launch_description& described,
                                       source_file* file = nullptr) noexcept {
  launch_record* const record = launch.record = own_record();
  if (!record) return;
  int device;
  const bool is_known =
      own_recorder.current_device(&device) == 0 && (!described.stream || identify(described.stream, launch.stream));
  if (!is_known && !identify_slowly(described, launch.stream, device)) return;
  connect(file, device);
  const bool is_captured = launch.stream.capture != cudaStreamCaptureStatusNone;
  launch.slot = take_slot(*record, is_captured);
  if (!launch.slot) return;

  launch_entry& entry = launch.slot->entry;
  entry.stream_id = launch.stream.id;
  entry.stream = described.stream;
  entry.thread = thread_id();
  entry.device = device;
  entry.graph = is_captured ? 0 : described.graph;
  entry.position = described.graph_size;
  // Until its first mark is seen, a marked launch counts as queued.
  entry.mark = own_recorder.trace != trace_mode::off && described.stream
                   ? static_cast<unsigned>(launch.slot - record->slots) + 1
                   : 0;
  entry.mark_value = static_cast<unsigned>(entry.number << 1 | 1ull << 31);
  entry.is_proved = entry.is_updated = entry.is_lent = false;
  write_launch(entry, described);
  __atomic_store_n(&launch.slot->is_busy, false, __ATOMIC_RELEASE);

  if (!is_known || own_recorder.trace != trace_mode::off ||
      __atomic_load_n(&record->open_capture_count, __ATOMIC_RELAXED)) {
    start_unusual_launch(launch);
  }
}

CUGUARD_DETAIL_COLD cudaError_t end_unusual_launch(launch_in_progress& launch, cudaError_t code) noexcept {
  launch_slot& slot = *launch.slot;
  // A scope may hold healthy launches beside a refused one, and under CUDA_LAUNCH_BLOCKING a launch returns its own
  // fault.
  const bool was_queued = code == cudaSuccess || slot.entry.kind == launch_kind::scope ||
                          (std::getenv("CUDA_LAUNCH_BLOCKING") && look_up(code).fatal);
  int device = slot.entry.device;
  if (device == unknown_device && own_recorder.current_device(&device) != 0) device = unknown_device;
  const cudaError_t fault = own_recorder.trace == trace_mode::off ? cudaSuccess : trace_end(launch, was_queued);
  if (!was_queued || device != slot.entry.device) {
    const slot_lock lock(slot);
    slot.entry.device = device;
    if (!was_queued) slot.entry.number = 0;
  }
  const capture_hooks* const captures = __atomic_load_n(&launch.record->captures, __ATOMIC_ACQUIRE);
  if (captures && was_queued) captures->after_launch(launch);
  if (launch.slot) release_slot(*launch.record, slot);  // unless a graph has taken it over
  return fault;
}

// `code` is the launch's status. Gives that of the wait which CUGUARD_TRACE=sync adds, if the context is lost.
CUGUARD_DETAIL_TRIVIAL inline cudaError_t end_launch(launch_in_progress& launch, cudaError_t code) noexcept {
  if (!launch.slot) return cudaSuccess;
  if (code != cudaSuccess || !launch.is_plain) return end_unusual_launch(launch, code);
  release_slot(*launch.record, *launch.slot);
  return cudaSuccess;
}

constexpr const char* traced_wait = "the wait that CUGUARD_TRACE=sync adds";

}  // namespace detail
CUGUARD_DETAIL_END
