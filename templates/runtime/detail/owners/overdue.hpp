// Tracks GPU work that has missed a deadline and is still running. Freeing memory, and destroying many kinds of handle,
// waits for all the work on the device. While some work is overdue, owners therefore put off their releases. Otherwise
// unwinding would hold the timeout back until the kernel ended, which it may never do.
#pragma once

#include <cstdlib>

#include "../checks/process_state.hpp"
#include "../record/driver_functions.hpp"

CUGUARD_DETAIL_BEGIN
namespace detail {

// The process has one, made at its first missed deadline.
struct overdue_work {
  struct wait {
    cudaEvent_t event;  // happens when the work ends; null for a free entry
    context_ref context;
    unsigned long long stream_id;  // 0 if the event is the user's own
    unsigned long long launches;   // how many the process had made when the event was recorded
  };

  driver_functions driver;  // for owners in libraries that have not looked the driver up
  bool is_locked;
  wait waits[64];
};

// Holds the lock during its life.
class overdue_lock {
 public:
  CUGUARD_DETAIL_COLD explicit overdue_lock(overdue_work& work) noexcept : work_(work) {
    while (__atomic_exchange_n(&work.is_locked, true, __ATOMIC_ACQUIRE)) continue;
  }
  overdue_lock(const overdue_lock&) = delete;
  CUGUARD_DETAIL_COLD ~overdue_lock() { __atomic_store_n(&work_.is_locked, false, __ATOMIC_RELEASE); }

 private:
  overdue_work& work_;
};

// Keeps this thread's calls from invalidating a capture, as own_calls does, but without the runtime.
class relaxed_capture {
 public:
  CUGUARD_DETAIL_COLD explicit relaxed_capture(const driver_functions& driver) noexcept : driver_(driver) {
    driver_.exchange_capture_mode(&mode_);
  }
  relaxed_capture(const relaxed_capture&) = delete;
  CUGUARD_DETAIL_COLD ~relaxed_capture() { driver_.exchange_capture_mode(&mode_); }

 private:
  const driver_functions& driver_;
  cudaStreamCaptureMode mode_ = cudaStreamCaptureModeRelaxed;
};

CUGUARD_DETAIL_TRIVIAL inline bool has_missed_a_deadline() noexcept {
  return __atomic_load_n(&peek_at_process().overdue, __ATOMIC_ACQUIRE) != nullptr;
}

// A context in which overdue work is still running. Its id is 0 if there is none.
CUGUARD_DETAIL_COLD context_ref overdue_context() noexcept {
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

// A release that has been put off. Each executable or shared library keeps its own, oldest first.
struct deferred_release {
  deferred_release* next;
  context_ref context;                      // of the work that held it up
  void (*run)(deferred_release*) noexcept;  // the structure is the start of a larger one, from malloc
};

CUGUARD_DETAIL_LOCAL deferred_release* deferred_releases = nullptr;

CUGUARD_DETAIL_COLD void defer(deferred_release* release) noexcept {
  const overdue_lock lock(*this_process().overdue);
  deferred_release** last = &deferred_releases;
  while (*last) last = &(*last)->next;
  __atomic_store_n(last, release, __ATOMIC_RELEASE);
}

// Runs them all, even if that has to wait. False if there was none.
CUGUARD_DETAIL_COLD bool run_deferred_releases() noexcept {
  overdue_work* const work = __atomic_load_n(&this_process().overdue, __ATOMIC_ACQUIRE);
  if (!work) return false;
  deferred_release* release = (overdue_lock(*work), __atomic_exchange_n(&deferred_releases, nullptr, __ATOMIC_ACQ_REL));
  const bool has_any = release != nullptr;
  const relaxed_capture relaxed(work->driver);
  while (release) {
    deferred_release* const next = release->next;
    // cudaDeviceReset has released everything itself, and the same addresses may be in use again.
    if (status_of_context(work->driver, release->context) != cudaErrorContextIsDestroyed) release->run(release);
    std::free(release);
    release = next;
  }
  return has_any;
}

// For places at which a wait for the device is no surprise: allocations, and waits that have no deadline.
CUGUARD_DETAIL_LOCAL void catch_up_on_releases() noexcept {
  if (__atomic_load_n(&deferred_releases, __ATOMIC_RELAXED) && !overdue_context().id) run_deferred_releases();
}

}  // namespace detail
CUGUARD_DETAIL_END
