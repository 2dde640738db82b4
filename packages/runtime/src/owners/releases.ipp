// Releases handles, and logs the releases that fail.
//
// Freeing memory, and destroying many kinds of handle, waits for all the work on the device. While some work is
// overdue, releases are therefore deferred. Otherwise unwinding would hold the timeout back until the kernel ended,
// which it may never do.
#pragma once

#include <cstddef>
#include <cstdlib>
#include <cstring>
#include <cuguard/detail/owners/owner.hpp>

#include "../record/overdue.ipp"
#include "../reporting/buffer_report.ipp"
#include "../reporting/failed_call.ipp"

CUGUARD_DETAIL_COLD_BEGIN

// Whether a destructor has already logged the lost context. Every later release fails too, and is not logged.
inline bool release_has_logged_loss = false;

// Logs a failed release. `describe` writes the full report, unless the failure only follows from a lost context that is
// already known, which gets one line.
template <class Describe>
void log_release(report& out, const char* call, Describe describe) noexcept {
  if (out.entry.fatal && __atomic_exchange_n(&release_has_logged_loss, true, __ATOMIC_RELAXED)) return;
  if (out.entry.fatal && (__atomic_load_n(&loss_was_reported, __ATOMIC_RELAXED) || is_loss_known())) {
    out.line("clean-up after a fatal error: %s returned %s (%d) for the object made at %s:%d (logged once)", call,
             out.entry.name, out.entry.code, out.where.file, out.where.line);
  } else {
    describe(text().add("%s, in the destructor of the object made here,", call).c_str());
  }
  out.log();
}

// Whether a release failed because CUDA had shut down before a global's destructor ran. CUDA has then freed everything.
inline bool has_cuda_unloaded(const status_entry& status) noexcept {
  return core_status(status) == cudaErrorCudartUnloading;
}

// Like log_failed_release, with the name of the buffer that was released.
inline void log_failed_buffer_release(cudaError_t code, cudaError_t overwritten, const char* call,
                                      source_location created, const char* name) noexcept {
  report out(error_kind::failed_call, consume_status(code), created);
  if (has_cuda_unloaded(out.entry)) return;
  if (overwritten != cudaSuccess && overwritten != code) {
    report earlier(error_kind::pending_error, look_up(overwritten), created);
    describe_pending_error(earlier, "the destructor of the object made here");
    earlier.log();
  }
  const call_details details = details_of_buffer(name);
  log_release(out, call, [&](const char* words) { describe_failed_runtime_call(out, words, &details); });
}

inline void log_failed_release(cudaError_t code, cudaError_t overwritten, const char* call,
                               source_location created) noexcept {
  log_failed_buffer_release(code, overwritten, call, created, "");
}

inline void log_failed_release(const status_entry& status, explain_function explain, const char* call,
                               source_location created) noexcept {
  report out(error_kind::failed_call, status, created);
  if (has_cuda_unloaded(status)) return;
  log_release(out, call, [&](const char* words) { describe_failed_library_call(out, explain, words); });
}

inline bool has_overdue_work() noexcept { return overdue_context().id != 0; }

// The header of a deferred release. It starts a block from malloc, in which a copy of the handle follows it.
struct alignas(std::max_align_t) deferred_release {
  deferred_release* next;
  context_ref context;  // of the work that held it up
  release_function release;
  source_location created;
};

// This module's deferred releases, oldest first.
inline deferred_release* deferred_releases = nullptr;

// Runs all of this module's deferred releases, even if they have to wait. Returns false if there were none.
inline bool run_deferred_releases() noexcept {
  overdue_work* const work = __atomic_load_n(&this_process().overdue, __ATOMIC_ACQUIRE);
  if (!work) return false;
  deferred_release* release = (overdue_lock(*work), __atomic_exchange_n(&deferred_releases, nullptr, __ATOMIC_ACQ_REL));
  const bool has_any = release != nullptr;
  const relaxed_capture relaxed(work->driver);
  while (release) {
    deferred_release* const next = release->next;
    // cudaDeviceReset has released everything itself, and the same addresses may be in use again.
    if (status_of_context(work->driver, release->context) != cudaErrorContextIsDestroyed)
      release->release(release + 1, release->created);
    std::free(release);
    release = next;
  }
  return has_any;
}

// Defers a release while work is overdue. Returns false if nothing is overdue any more, or there is no memory, and the
// caller must release at once. The earlier deferred releases have then been run, to keep their order.
inline bool defer_release(release_function release, const void* handle, std::size_t bytes,
                          source_location created) noexcept {
  const context_ref busy = overdue_context();
  auto* const added = busy.id ? static_cast<deferred_release*>(std::malloc(sizeof(deferred_release) + bytes)) : nullptr;
  if (!added) return run_deferred_releases(), false;
  *added = {nullptr, busy, release, created};
  std::memcpy(static_cast<void*>(added + 1), handle, bytes);
  const overdue_lock lock(*this_process().overdue);
  deferred_release** last = &deferred_releases;
  while (*last) last = &(*last)->next;
  __atomic_store_n(last, added, __ATOMIC_RELEASE);
  return true;
}

CUGUARD_DETAIL_COLD_END

CUGUARD_DETAIL_SOURCE_BEGIN

inline void release_when_idle(release_function release, const void* handle, std::size_t bytes,
                              source_location created) noexcept {
  const bool has_missed_a_deadline = __atomic_load_n(&peek_at_process().overdue, __ATOMIC_ACQUIRE) != nullptr;
  if (!has_missed_a_deadline || !defer_release(release, handle, bytes, created)) release(handle, created);
}

// Runs the deferred releases if no work is overdue. It is called where a wait for the device is no surprise: in
// allocations, and in waits that have no deadline.
inline void run_deferred_releases_if_idle() noexcept {
  if (__atomic_load_n(&deferred_releases, __ATOMIC_RELAXED) && !overdue_context().id) run_deferred_releases();
}

CUGUARD_DETAIL_SOURCE_END
