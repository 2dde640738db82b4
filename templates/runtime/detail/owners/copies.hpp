// A buffer's copies. The waiting ones run on the default stream, and CUDA does not order every other stream with that.
// So each first waits for any recorded work on such a stream that may use its memory.
#pragma once

#include <cstddef>
#include <cstdint>

#include "../record/recording.hpp"
#include "waits.hpp"

CUGUARD_DETAIL_BEGIN
namespace detail {

struct copy_sides {
  void* to;
  const void* from;
  std::size_t bytes;
};

CUGUARD_DETAIL_MAY_FAIL CUGUARD_DETAIL_LOCAL void queue_copy(copy_sides sides, cudaStream_t stream,
                                                             source_location where) {
  if (sides.bytes != 0)
    check(cudaMemcpyAsync(sides.to, sides.from, sides.bytes, cudaMemcpyDefault, stream), "cudaMemcpyAsync", where);
}

// Enters a copy that has just been queued.
CUGUARD_DETAIL_LOCAL void record_queued_copy(copy_sides sides, cudaStream_t stream) noexcept {
  launch_record* const record = stream == cudaStreamLegacy ? nullptr : own_record();
  work_target to;
  if (!record || !find_target(*record, stream, to) || to.stream.id == 0) return;
  launch_slot* const slot = take_slot(*record, false, true);
  if (!slot) return;
  const argument arguments[] = {{nullptr, sides.to}, {nullptr, sides.from}};
  write_target(slot->entry, to);
  launch_description copy(launch_kind::copy, stream, {});
  copy.arguments = arguments;
  copy.argument_count = 2;
  copy.has_known_reach = true;
  write_launch(slot->entry, copy);
  slot->entry.stream = stream;
  slot->entry.mark = 0;
  slot->entry.is_proved = false;
  flag_unsettled(*record, *slot);
  __atomic_store_n(&slot->is_busy, false, __ATOMIC_RELEASE);
  release_slot(*record, *slot);
}

// The whole allocation that one side of a copy is in. A kernel that is given any part of it may write the rest.
struct allocation_range {
  CUGUARD_DETAIL_COLD explicit allocation_range(const void* inside) noexcept {
    const int range_start_and_size[] = {11, 12};
    void* values[] = {&start, &bytes};
    if (own_driver.describe_pointer)
      own_driver.describe_pointer(2, range_start_and_size, values, reinterpret_cast<std::uintptr_t>(inside));
  }

  std::uintptr_t start = 0;
  std::size_t bytes = 0;  // 0 for memory that CUDA does not know
};

CUGUARD_DETAIL_COLD bool points_into(const launch_entry& entry, const allocation_range (&ranges)[2]) noexcept {
  for (unsigned i = 0; i < entry.argument_count && i < argument_capacity; ++i) {
    const auto address = reinterpret_cast<std::uintptr_t>(entry.arguments[i].pointee);
    if (address - ranges[0].start < ranges[0].bytes || address - ranges[1].start < ranges[1].bytes) return true;
  }
  return false;
}

// Waits for everything in a context. Its streams cannot be waited for one by one, since they may have been destroyed.
CUGUARD_DETAIL_COLD cudaError_t drain_context(launch_record& record, context_ref context) noexcept {
  const unsigned long long started = advance_clock(record);
  if (status_of_context(own_driver, context) == cudaErrorContextIsDestroyed)
    return record_context_wait(record, context.id, time_mask), cudaSuccess;
  const context_switch inside(context);
  cudaError_t code = drain_device();
  if (code == cudaErrorMemoryAllocation) code = cudaDeviceSynchronize();
  if (code == cudaSuccess) record_context_wait(record, context.id, started);
  return code;
}

// Whether no later copy needs to look at an entry. A copy on the legacy stream has waited for the blocking streams.
CUGUARD_DETAIL_TRIVIAL inline bool is_settled(const launch_record& record, const launch_entry& entry,
                                              unsigned long long queued_at) noexcept {
  const unsigned long long& copied = record.context_lanes[entry.context.id % context_lane_count].copied;
  return state_of(record, entry, queued_at) == launch_state::finished ||
         (entry.is_blocking &&
          covers(__atomic_load_n(&copied, __ATOMIC_RELAXED), context_word(entry.context.id, queued_at)));
}

// `own` is the buffer's context, and `copy` is where the copy will run, on `stream`.
CUGUARD_DETAIL_LOCAL cudaError_t wait_for_other_streams(launch_record& record, copy_sides sides, context_ref own,
                                                        const work_target& copy, cudaStream_t stream) noexcept {
  const allocation_range ranges[] = {allocation_range(sides.to), allocation_range(sides.from)};
  cudaError_t code = cudaSuccess;
  for (unsigned word = 0; word < launch_capacity / 64; ++word) {
    for (auto bits = __atomic_load_n(&record.unsettled[word], __ATOMIC_RELAXED); bits != 0 && code == cudaSuccess;
         bits &= bits - 1) {
      launch_slot& slot = record.slots[64 * word + static_cast<unsigned>(__builtin_ctzll(bits))];
      context_ref busy{};
      {
        const slot_lock lock(slot);
        const launch_entry& entry = slot.entry;
        const unsigned long long queued_at = __atomic_load_n(&slot.queued_at, __ATOMIC_ACQUIRE);
        if (queued_at != held_slot && is_settled(record, entry, queued_at)) {
          __atomic_fetch_and(&record.unsettled[word], ~(bits & (0 - bits)), __ATOMIC_RELAXED);
          continue;
        }
        const bool is_here = entry.context.id == copy.context.id;
        const bool is_ordered = is_here && (entry.stream_id == copy.stream.id || entry.stream == cudaStreamLegacy ||
                                            (entry.is_blocking && stream == cudaStreamLegacy));
        if (!is_ordered &&
            (points_into(entry, ranges) || (!entry.has_known_reach && (is_here || entry.context.id == own.id))))
          busy = entry.context;
      }
      if (busy.id) code = drain_context(record, busy);
    }
  }
  // Nothing is known of the memory that an overwritten launch uses.
  const context_ref contexts[] = {own, copy.context};
  for (const context_ref& context : contexts) {
    const context_lane& lane = record.context_lanes[context.id % context_lane_count];
    const unsigned long long lost = __atomic_load_n(&lane.lost_unordered, __ATOMIC_RELAXED);
    if (code == cudaSuccess && context.id && lost && !covers(__atomic_load_n(&lane.waited, __ATOMIC_RELAXED), lost))
      code = drain_context(record, context);
  }
  return code;
}

// Copies on a default stream, after the work that may use either side, and waits. `own` is the buffer's context.
CUGUARD_DETAIL_MAY_FAIL CUGUARD_DETAIL_LOCAL void copy_and_wait(copy_sides sides, context_ref own, cudaStream_t stream,
                                                                source_location where) {
  launch_in_progress copy;
  if (sides.bytes != 0) locate_launch(copy, launch_kind::copy, stream);
  launch_record* const record = copy.stream.id ? copy.record : nullptr;
  if (record) check(wait_for_other_streams(*record, sides, own, copy, stream), "the wait before a copy", where);
  const unsigned long long started = record ? advance_clock(*record) : 0;
  queue_copy(sides, stream, where);
  wait_for(stream, where);
  if (!record || stream != cudaStreamLegacy) return;
  __atomic_store_n(&record->context_lanes[copy.context.id % context_lane_count].copied,
                   context_word(copy.context.id, started), __ATOMIC_RELAXED);
}

CUGUARD_DETAIL_MAY_FAIL CUGUARD_DETAIL_LOCAL void copy_without_waiting(copy_sides sides, cudaStream_t stream,
                                                                       source_location where) {
  queue_copy(sides, stream, where);
  if (sides.bytes != 0) record_queued_copy(sides, stream);
}

}  // namespace detail
CUGUARD_DETAIL_END
