// Joins this executable or shared library to the process's launch record, on its first launch or wait.
#pragma once

#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>

#include "../checks/own_calls.hpp"
#include "../guards/skips.hpp"
#include "../launches/kernel_name.hpp"
#include "dump_report.hpp"

CUGUARD_DETAIL_BEGIN
namespace detail {

enum class trace_mode { off, marks, sync };

struct recorder {
  trace_mode trace;
  unsigned serial;
  std::uintptr_t marks;  // their address on the device, once they are pinned
  const capture_hooks* captures;
  // The driver's forms cost a third of the runtime's, and leave no error pending.
  int (*current_device)(int*);
  int (*is_capturing)(cudaStream_t, cudaStreamCaptureStatus*);
  int (*stream_id)(cudaStream_t, unsigned long long*);
  int (*set_words)(std::uintptr_t, unsigned, std::size_t, cudaStream_t);
  int (*write_word)(cudaStream_t, std::uintptr_t, unsigned, unsigned);  // may be null
  // Null once this library starts to unload, since the runtime then drops its kernels.
  int (*launch)(cudaFunction_t, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, cudaStream_t,
                void**, void**);
};

CUGUARD_DETAIL_LOCAL recorder own_recorder = {};
CUGUARD_DETAIL_LOCAL constexpr record_reader own_reader = {describe_for_dump, add_kernel_name, describe_stop,
                                                           describe_all_skips, describe_launches};

CUGUARD_DETAIL_COLD trace_mode read_trace_mode(bool may_warn) noexcept {
  const char* const value = std::getenv("CUGUARD_TRACE");
  if (!value || !*value || std::strcmp(value, "off") == 0 || std::strcmp(value, "0") == 0) return trace_mode::off;
  if (std::strcmp(value, "marks") == 0) return trace_mode::marks;
  if (std::strcmp(value, "sync") == 0) return trace_mode::sync;
  if (may_warn)
    std::fprintf(stderr, "cuguard: CUGUARD_TRACE is \"%s\", which is not marks, sync or off, so nothing is traced\n",
                 value);
  return trace_mode::off;
}

// Runs at exit, or when this shared library is unloaded. Another library's functions take over, if there is one.
CUGUARD_DETAIL_COLD void leave_record() noexcept {
  auto* const record = static_cast<launch_record*>(__atomic_load_n(&attached_record, __ATOMIC_ACQUIRE));
  if (!record) return;
  __atomic_store_n(&own_recorder.launch, nullptr, __ATOMIC_RELAXED);
  cuguard_detail_lock(stderr);
  __atomic_store_n(&record->module_serials[own_recorder.serial % module_capacity], 0u, __ATOMIC_RELEASE);
  const record_reader* other = nullptr;
  for (unsigned i = 0; i < module_capacity; ++i) {
    if (__atomic_load_n(&record->module_serials[i], __ATOMIC_ACQUIRE)) other = record->module_readers[i];
  }
  __atomic_store_n(&record->reader, other, __ATOMIC_RELEASE);
  const capture_hooks* own = __atomic_load_n(&own_recorder.captures, __ATOMIC_RELAXED);
  __atomic_compare_exchange_n(&record->captures, &own, nullptr, false, __ATOMIC_RELEASE, __ATOMIC_RELAXED);
  cuguard_detail_unlock(stderr);
}

CUGUARD_DETAIL_COLD void disown_record() noexcept { attached_record = nullptr; }

CUGUARD_DETAIL_COLD void join_record() noexcept {
  recorder& own = own_recorder;
  {
    const own_calls unnoticed;
    if (!find_in_driver("cuCtxGetDevice", &own.current_device) ||
        !find_in_driver("cuStreamIsCapturing", &own.is_capturing) || !find_in_driver("cuStreamGetId", &own.stream_id) ||
        !find_in_driver("cuMemsetD32Async", &own.set_words)) {
      return;
    }
    find_in_driver("cuStreamWriteValue32", &own.write_word);
    find_in_driver("cuLaunchKernel", &own.launch);
  }
  cuguard_detail_lock(stderr);
  auto* record = static_cast<launch_record*>(find_record());
  own.trace = read_trace_mode(!record);
  if (!record) record = static_cast<launch_record*>(os::map_named_memory(record_name, sizeof(launch_record)));
  if (record) {
    if (record->module_count == 0) record->clock = 1;  // 0 is the time of no wait
    unsigned tries = 0;
    do own.serial = ++record->module_count;
    while (__atomic_load_n(&record->module_serials[own.serial % module_capacity], __ATOMIC_RELAXED) &&
           ++tries < module_capacity);
    __atomic_store_n(&record->module_readers[own.serial % module_capacity], &own_reader, __ATOMIC_RELEASE);
    __atomic_store_n(&record->module_serials[own.serial % module_capacity], own.serial, __ATOMIC_RELEASE);
    __atomic_store_n(&record->reader, &own_reader, __ATOMIC_RELEASE);
    __atomic_store_n(&record->process, cuguard_detail_process_id(), __ATOMIC_RELEASE);
    __atomic_store_n(&attached_record, static_cast<record_head*>(record), __ATOMIC_RELEASE);
  }
  cuguard_detail_unlock(stderr);
  (void)std::atexit(leave_record);
  os::run_in_forked_children(disown_record);
}

CUGUARD_DETAIL_COLD record_head* join_record_once() noexcept {
  [[maybe_unused]] static const bool tried = (join_record(), true);
  return __atomic_load_n(&attached_record, __ATOMIC_ACQUIRE);
}

// Null where there is no driver, or no memory for it. Launches then go unrecorded.
CUGUARD_DETAIL_TRIVIAL inline launch_record* own_record() noexcept {
  record_head* const record = __atomic_load_n(&attached_record, __ATOMIC_ACQUIRE);
  return static_cast<launch_record*>(record ? record : join_record_once());
}

CUGUARD_DETAIL_LOCAL thread_local int known_thread_id = 0;

CUGUARD_DETAIL_TRIVIAL inline int thread_id() noexcept {
  if (known_thread_id == 0) known_thread_id = static_cast<int>(CUGUARD_DETAIL_THREAD_ID());
  return known_thread_id;
}

struct stream_state {
  unsigned long long id = 0;  // 0 during a capture
  cudaStreamCaptureStatus capture = cudaStreamCaptureStatusNone;
};

// The order matters: to ask for the id of a stream that is being captured would invalidate the capture.
CUGUARD_DETAIL_TRIVIAL inline bool identify(cudaStream_t stream, stream_state& state) noexcept {
  return own_recorder.is_capturing(stream, &state.capture) == 0 &&
         (state.capture != cudaStreamCaptureStatusNone || own_recorder.stream_id(stream, &state.id) == 0);
}

// What a view that skips is told of its launch. Nothing in a capture, whose graph any thread may replay on any stream.
CUGUARD_DETAIL_LOCAL guard_token origin_of_launch(cudaStream_t stream) noexcept {
  stream_state state;
  return own_record() && identify(stream, state) ? origin_bits(state.id, thread_id()) : 0;
}

// The work that a stream had been given at some moment.
struct checkpoint {
  unsigned long long stream_id = 0;  // 0 if it is not known
  unsigned long long time = 0;
  bool covers_others = false;  // as the legacy default stream does
};

// To be called before the wait or the event that it stands for is asked for.
CUGUARD_DETAIL_LOCAL checkpoint checkpoint_of(cudaStream_t stream) noexcept {
  launch_record* const record = own_record();
  stream_state state;
  if (!record || !identify(stream ? stream : cudaStreamLegacy, state)) return {};
  return {state.id, __atomic_fetch_add(&record->clock, 1, __ATOMIC_SEQ_CST), !stream || stream == cudaStreamLegacy};
}

CUGUARD_DETAIL_LOCAL void note_finished(checkpoint passed) noexcept {
  launch_record* const record = passed.stream_id ? own_record() : nullptr;
  if (!record) return;
  lane& its = record->lanes[passed.stream_id % lane_count];
  const unsigned long long word = lane_word(passed.stream_id, passed.time);
  // Should another thread's later wait be overwritten here, the record only knows less.
  if (!covers(__atomic_load_n(&its.waited, __ATOMIC_RELAXED), word))
    __atomic_store_n(&its.waited, word, __ATOMIC_RELAXED);
  unsigned long long lost = __atomic_load_n(&its.lost, __ATOMIC_RELAXED);
  if (lost && covers(word, lost))
    __atomic_compare_exchange_n(&its.lost, &lost, 0, false, __ATOMIC_RELAXED, __ATOMIC_RELAXED);
}

}  // namespace detail
CUGUARD_DETAIL_END
