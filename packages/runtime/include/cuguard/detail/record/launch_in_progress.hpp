// The state of one launch, from just before it is queued until just after.
#pragma once

#include "../failure/fault_record.hpp"
#include "../failure/process_state.hpp"

CUGUARD_DETAIL_BEGIN
namespace detail {

struct guard_memory;
struct launch_record;
struct launch_slot;
namespace os {
struct mutex;
}

constexpr int unknown_device = -1;

// What one module knows about a CUDA context.
struct context_info : context_ref {
  int device;
  guard_token token;     // for an unknown launch; 0 if the guard memory could not be mapped or pinned
  guard_memory* guards;  // null if it could not be mapped
};

CUGUARD_DETAIL_LOCAL constexpr context_info no_context = {{nullptr, 0}, unknown_device, 0, nullptr};

struct stream_state {
  unsigned long long id = 0;  // 0 during a capture
  cudaStreamCaptureStatus capture = cudaStreamCaptureStatusNone;
};

// The stream and the context on which a launch or a copy runs.
struct work_target {
  // Without this constructor, g++ zeroes the whole object with `rep stos`, which slows every launch.
  [[gnu::always_inline]] constexpr work_target() noexcept {}

  stream_state stream;
  context_info context = no_context;
  bool is_blocking = false;  // its stream is known to be ordered with the legacy default stream
};

// A launch that is being queued. Only the launching thread changes its entry in the launch record, and it holds the
// slot's lock to do so.
struct launch_in_progress : work_target {
  [[gnu::always_inline]] launch_in_progress() noexcept {}  // keeps g++ from zeroing it, as in work_target

  launch_record* record = nullptr;        // null if the launch cannot be recorded
  launch_slot* slot = nullptr;            // null if it is not being recorded
  bool uses_fast_path = true;             // false if tracing, a capture or a new context needs the slow path
  bool is_alone = false;                  // under CUGUARD_TRACE=sync: nothing else was running when it started
  os::mutex* stream_lock = nullptr;       // when tracing: the lock that it holds, if any
  cudaGraphNode_t node_before = nullptr;  // the last node of this thread's capture, before the launch
};

}  // namespace detail
CUGUARD_DETAIL_END
