#pragma once

#include "../detail/owners/owner.hpp"
#include "../detail/owners/waits.hpp"
#include "../reporting/checks.hpp"

CUGUARD_DETAIL_BEGIN

namespace detail {
struct event_resource {
  using handle = cudaEvent_t;
  static constexpr const char* release_call = "cudaEventDestroy";
  CUGUARD_DETAIL_LOCAL static cudaError_t release(handle event) noexcept { return cudaEventDestroy(event); }
};
}  // namespace detail

/// Owns a CUDA event on the current device. Move-only; a moved-from event holds null. The destructor never throws.
///
///   cuguard::event start, end;
///   start.record(stream);
///   cuguard::launch(scale, {cuguard::over(values.size()), stream}, values, 2.0f);
///   end.record(stream);
///   end.synchronize();
///   const float milliseconds = end.milliseconds_since(start);
class event {
 public:
  /// Creates an event with the default flags, which allow timing. Throws if CUDA cannot create it.
  CUGUARD_DETAIL_MAY_FAIL event(source_location where = source_location::current()) : event(cudaEventDefault, where) {}

  /// Creates an event, passing `flags` to cudaEventCreateWithFlags. Throws if that call fails.
  CUGUARD_DETAIL_MAY_FAIL explicit event(unsigned flags, source_location where = source_location::current()) {
    cudaEvent_t created = nullptr;
    detail::check(cudaEventCreateWithFlags(&created, flags), "cudaEventCreateWithFlags", where);
    owner_ = {created, where};
    context_ = detail::current_context_ref();
  }

  /// Records the event on `stream`: it happens when the work queued there so far has finished. Throws if CUDA refuses.
  CUGUARD_DETAIL_MAY_FAIL void record(detail::stream_ref stream, source_location where = source_location::current()) {
    const detail::checkpoint now = detail::checkpoint_of(stream.handle);
    detail::check(cudaEventRecord(owner_.get(), stream.handle), "cudaEventRecord", where);
    __atomic_store_n(&recorded_.stream_id, now.stream_id, __ATOMIC_RELAXED);
    __atomic_store_n(&recorded_.covers_others, now.covers_others, __ATOMIC_RELAXED);
    __atomic_store_n(&recorded_.time, now.time, __ATOMIC_RELEASE);
  }

  /// Waits until the event has happened. Throws if the work before it failed, a guard skipped an access, or an error is
  /// pending.
  CUGUARD_DETAIL_MAY_FAIL void synchronize(source_location where = source_location::current()) const {
    detail::raise_if_failed(detail::wait_for_event(owner_.get(), recorded(), where));
  }

  /// Like synchronize(), but throws an error of kind `timeout` once `deadline` has passed. `deadline` is a std::chrono
  /// duration or time point. The work goes on, so the program can wait again.
  template <class Deadline, detail::if_deadline<Deadline> = 0>
  CUGUARD_DETAIL_MAY_FAIL void synchronize(const Deadline& deadline,
                                           source_location where = source_location::current()) const {
    const double seconds = detail::seconds_until(deadline);
    detail::raise_if_failed(detail::wait_for_event(owner_.get(), recorded(), context_, seconds, where));
  }

  /// Whether the event has happened. It does not wait. Throws if the work before the event failed, or if that work has
  /// finished and a guard skipped an access.
  [[nodiscard]] CUGUARD_DETAIL_MAY_FAIL bool ready(source_location where = source_location::current()) const {
    const detail::checkpoint since = recorded();
    const cudaError_t code = cudaEventQuery(owner_.get());
    detail::raise_if_failed(detail::check_query(since, code, "cudaEventQuery", where));
    return code == cudaSuccess;
  }

  /// The time on the GPU from `start` to this event. Throws unless both events allow timing and have happened.
  [[nodiscard]] CUGUARD_DETAIL_MAY_FAIL float milliseconds_since(
      cudaEvent_t start, source_location where = source_location::current()) const {
    float milliseconds = 0;
    detail::check(cudaEventElapsedTime(&milliseconds, start, owner_.get()), "cudaEventElapsedTime", where);
    return milliseconds;
  }

  /// The raw handle, which this object still owns. Other code could record it on any stream, so after this call or the
  /// conversion, a wait for the event no longer rules launches out as causes of a later fault.
  cudaEvent_t get() const noexcept {
    __atomic_store_n(&is_handle_exposed_, true, __ATOMIC_RELAXED);
    return owner_.get();
  }
  operator cudaEvent_t() const& noexcept { return get(); }
  operator cudaEvent_t() const&& = delete;  // the handle would outlive the event

 private:
  // The work that the last record() covered. It is unknown once the handle has been given out, because other code may
  // have recorded the event on another stream.
  detail::checkpoint recorded() const noexcept {
    const unsigned long long time = __atomic_load_n(&recorded_.time, __ATOMIC_ACQUIRE);
    if (__atomic_load_n(&is_handle_exposed_, __ATOMIC_RELAXED)) return {};
    return {__atomic_load_n(&recorded_.stream_id, __ATOMIC_RELAXED), time,
            __atomic_load_n(&recorded_.covers_others, __ATOMIC_RELAXED)};
  }

  detail::owner<detail::event_resource> owner_;
  detail::context_ref context_{};
  detail::checkpoint recorded_;
  mutable bool is_handle_exposed_ = false;
};

CUGUARD_DETAIL_END
