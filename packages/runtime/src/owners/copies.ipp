// Copies to and from buffers. A waiting copy, one that returns only when it is complete, runs on the default stream,
// and CUDA does not order every other stream with that. So it first waits for any recorded work on such a stream that
// may use its memory.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cuguard/detail/owners/copies.hpp>

#include "../record/recording.ipp"
#include "known_memory.ipp"
#include "waits.ipp"

CUGUARD_DETAIL_COLD_BEGIN

// Adds a line for each side of a copy that is a buffer with a name.
inline void describe_sides(report& out, const copy_sides& sides) noexcept {
  if (*sides.from_name) {
    out.line("from      buffer %s", sides.from_name);
    out.fact("source_buffer", "%s", sides.from_name);
  }
  if (*sides.to_name) {
    out.line("to        buffer %s", sides.to_name);
    out.fact("destination_buffer", "%s", sides.to_name);
  }
}

inline failure* refused_copy_failure(cudaError_t code, copy_sides sides, source_location where) noexcept {
  const auto describe = [](report& out, const call_details& details) noexcept {
    describe_sides(out, *static_cast<const copy_sides*>(details.subject));
  };
  const call_details details{describe, nullptr, nullptr, &sides};
  return failed_runtime_call(code, "cudaMemcpyAsync", where, &details);
}

inline failure* size_mismatch_failure(copy_sides sides, std::size_t to, std::size_t from,
                                      source_location where) noexcept {
  report out(error_kind::bad_argument, look_up(cudaErrorInvalidValue), where);
  out.line("the two sides of a copy differ in size");
  out.line("source %zu elements, destination %zu", from, to);
  out.fact("source_size", "%zu", from);
  out.fact("destination_size", "%zu", to);
  describe_sides(out, sides);
  return refuse(out);
}

// Whether any recorded argument of a launch points into either range. Those are whole allocations, since a kernel that
// is given any part of one may write the rest.
inline bool points_into(const launch_entry& entry, const allocation_range (&ranges)[2]) noexcept {
  for (unsigned i = 0; i < entry.argument_count && i < argument_capacity; ++i) {
    const auto address = reinterpret_cast<std::uintptr_t>(entry.arguments[i].pointee);
    if (address - ranges[0].start < ranges[0].bytes || address - ranges[1].start < ranges[1].bytes) return true;
  }
  return false;
}

// Waits for all the work in a context, and records that wait. Its streams cannot be waited for one by one, since they
// may have been destroyed.
inline cudaError_t drain_context(launch_record& record, context_ref context) noexcept {
  const unsigned long long started = advance_clock(record);
  if (status_of_context(module_driver, context) == cudaErrorContextIsDestroyed)
    return record_context_wait(record, context.id, time_mask), cudaSuccess;
  const context_switch inside(context);
  cudaError_t code = drain_device();
  if (code == cudaErrorMemoryAllocation) code = cudaDeviceSynchronize();
  if (code == cudaSuccess) record_context_wait(record, context.id, started);
  return code;
}

CUGUARD_DETAIL_COLD_END

CUGUARD_DETAIL_SOURCE_BEGIN

[[nodiscard]] inline failure* queue_copy(copy_sides sides, cudaStream_t stream, source_location where) noexcept {
  if (sides.bytes == 0) return nullptr;
  const cudaError_t code = cudaMemcpyAsync(sides.to, sides.from, sides.bytes, cudaMemcpyDefault, stream);
  return CUGUARD_DETAIL_USUALLY(code == cudaSuccess) ? nullptr : refused_copy_failure(code, sides, where);
}

// Adds work that has just been queued, and that uses the memory at two addresses, to the launch record as a copy. A
// later waiting copy can then wait for it.
inline void record_queued_work(const volatile void* first, const volatile void* second, cudaStream_t stream) noexcept {
  launch_record* const record = stream == cudaStreamLegacy ? nullptr : joined_record();
  work_target to;
  if (!record || !find_target(*record, stream, to) || to.stream.id == 0) return;
  launch_slot* const slot = take_slot(*record, false, true);
  if (!slot) return;
  const argument arguments[] = {{nullptr, first}, {nullptr, second}};
  write_target(slot->entry, to);
  launch_description copy(launch_kind::copy, stream, {});
  copy.arguments = arguments;
  copy.argument_count = 2;
  copy.has_visible_pointers = true;
  write_launch(slot->entry, copy);
  slot->entry.stream = stream;
  slot->entry.mark = 0;
  slot->entry.is_proven_cause = false;
  flag_for_waiting_copies(*record, *slot);
  __atomic_store_n(&slot->is_busy, false, __ATOMIC_RELEASE);
  release_slot(*record, *slot);
}

inline void record_use(const volatile void* address, cudaStream_t stream) noexcept {
  if (address) record_queued_work(address, address, stream);
}

// Whether all later waiting copies can ignore an entry. They can if its work has finished, or if it is on a blocking
// stream and a copy on the legacy stream has run since, because such a copy waits for the blocking streams.
[[gnu::always_inline]] inline bool can_copies_ignore(const launch_record& record, const launch_entry& entry,
                                                     unsigned long long queued_at) noexcept {
  const unsigned long long& copied = record.contexts[entry.context.id % context_capacity].copied;
  return state_of(record, entry, queued_at) == launch_state::finished ||
         (entry.is_blocking &&
          covers(__atomic_load_n(&copied, __ATOMIC_RELAXED), context_time(entry.context.id, queued_at)));
}

// Waits for the recorded work that may use a copy's memory, and that CUDA does not order before the copy. `own` is the
// buffer's context, and `copy` describes `stream`, on which the copy will run.
inline cudaError_t wait_for_other_streams(launch_record& record, copy_sides sides, context_ref own,
                                          const work_target& copy, cudaStream_t stream) noexcept {
  const allocation_range ranges[] = {allocation_range(sides.to), allocation_range(sides.from)};
  cudaError_t code = cudaSuccess;
  for (unsigned word = 0; word < launch_capacity / 64; ++word) {
    for (auto bits = __atomic_load_n(&record.flagged_for_copies[word], __ATOMIC_RELAXED);
         bits != 0 && code == cudaSuccess; bits &= bits - 1) {
      launch_slot& slot = record.slots[64 * word + static_cast<unsigned>(__builtin_ctzll(bits))];
      context_ref busy{};
      {
        const slot_lock lock(slot);
        const launch_entry& entry = slot.entry;
        const unsigned long long queued_at = __atomic_load_n(&slot.queued_at, __ATOMIC_ACQUIRE);
        if (queued_at != held_slot && can_copies_ignore(record, entry, queued_at)) {
          __atomic_fetch_and(&record.flagged_for_copies[word], ~(bits & (0 - bits)), __ATOMIC_RELAXED);
          continue;
        }
        const bool is_here = entry.context.id == copy.context.id;
        const bool is_ordered = is_here && (entry.stream_id == copy.stream.id || entry.stream == cudaStreamLegacy ||
                                            (entry.is_blocking && stream == cudaStreamLegacy));
        if (!is_ordered &&
            (points_into(entry, ranges) || (!entry.has_visible_pointers && (is_here || entry.context.id == own.id))))
          busy = entry.context;
      }
      if (busy.id) code = drain_context(record, busy);
    }
  }
  // A launch whose entry was overwritten may use any memory, so its context is drained unless a wait has covered it.
  const context_ref contexts[] = {own, copy.context};
  for (const context_ref& context : contexts) {
    const context_history& history = record.contexts[context.id % context_capacity];
    const unsigned long long overwritten = __atomic_load_n(&history.overwritten_unordered, __ATOMIC_RELAXED);
    if (code == cudaSuccess && context.id && overwritten &&
        !covers(__atomic_load_n(&history.waited, __ATOMIC_RELAXED), overwritten))
      code = drain_context(record, context);
  }
  return code;
}

inline failure* copy_and_wait(copy_sides sides, context_ref own, cudaStream_t stream, source_location where) noexcept {
  launch_in_progress copy;
  if (sides.bytes != 0) locate_launch(copy, record_for_new_work(), launch_kind::copy, stream);
  launch_record* const record = copy.stream.id ? copy.record : nullptr;
  const cudaError_t waited = record ? wait_for_other_streams(*record, sides, own, copy, stream) : cudaSuccess;
  if (failure* const found = check_status(waited, "the wait before a copy", where)) return found;
  const unsigned long long started = record ? advance_clock(*record) : 0;
  if (failure* const found = queue_copy(sides, stream, where)) return found;
  if (failure* const found = wait_for_stream(stream, where)) return found;
  if (record && stream == cudaStreamLegacy) {
    __atomic_store_n(&record->contexts[copy.context.id % context_capacity].copied,
                     context_time(copy.context.id, started), __ATOMIC_RELAXED);
  }
  return nullptr;
}

inline failure* copy_without_waiting(copy_sides sides, cudaStream_t stream, source_location where) noexcept {
  failure* const found = queue_copy(sides, stream, where);
  if (!found && sides.bytes != 0) record_queued_work(sides.to, sides.from, stream);
  return found;
}

CUGUARD_DETAIL_SOURCE_END
