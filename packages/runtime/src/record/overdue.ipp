// Tracks GPU work that has missed a deadline and is still running. Nothing else may wait for that work, since it may
// never end.
#pragma once

#include "../failure/process_state.ipp"
#include "driver_functions.ipp"

CUGUARD_DETAIL_BEGIN
namespace detail {

// The list of overdue work. The process has one, made at its first missed deadline.
struct overdue_work {
  struct wait {
    cudaEvent_t event;  // completes when the work ends; null for a free entry
    context_ref context;
    unsigned long long stream_id;  // 0 if the event is the user's own
    unsigned long long launches;   // how many the process had made when the event was recorded
  };

  driver_functions driver;  // for owners in modules that have not looked the driver up
  bool is_locked;
  wait waits[64];
};
CUGUARD_DETAIL_SHARED_LAYOUT(overdue_work, 2728);

}  // namespace detail
CUGUARD_DETAIL_END

CUGUARD_DETAIL_COLD_BEGIN

// Holds the spin lock of an overdue_work during its life.
class overdue_lock {
 public:
  explicit overdue_lock(overdue_work& work) noexcept : work_(work) {
    while (__atomic_exchange_n(&work.is_locked, true, __ATOMIC_ACQUIRE)) continue;
  }
  overdue_lock(const overdue_lock&) = delete;
  ~overdue_lock() { __atomic_store_n(&work_.is_locked, false, __ATOMIC_RELEASE); }

 private:
  overdue_work& work_;
};

// Keeps this thread's calls from invalidating a capture, as internal_calls does, but without the runtime.
class relaxed_capture {
 public:
  explicit relaxed_capture(const driver_functions& driver) noexcept : driver_(driver) {
    driver_.exchange_capture_mode(&mode_);
  }
  relaxed_capture(const relaxed_capture&) = delete;
  ~relaxed_capture() { driver_.exchange_capture_mode(&mode_); }

 private:
  const driver_functions& driver_;
  cudaStreamCaptureMode mode_ = cudaStreamCaptureModeRelaxed;
};

// Returns a context in which overdue work is still running, whose id is 0 if there is none. It also frees the entries
// of work that has ended.
inline context_ref overdue_context() noexcept {
  overdue_work* const work = __atomic_load_n(&this_process().overdue, __ATOMIC_ACQUIRE);
  context_ref found{};
  if (!work) return found;
  const relaxed_capture relaxed(work->driver);
  const overdue_lock lock(*work);
  for (overdue_work::wait& wait : work->waits) {
    if (!wait.event) continue;
    const bool is_usable = status_of_context(work->driver, wait.context) == 0;
    if (is_usable && work->driver.query_event(wait.event) == cudaErrorNotReady) {
      found = wait.context;
      continue;
    }
    if (is_usable && wait.stream_id) work->driver.destroy_event(wait.event);
    wait.event = nullptr;
  }
  return found;
}

CUGUARD_DETAIL_COLD_END
