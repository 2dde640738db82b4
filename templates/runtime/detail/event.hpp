#pragma once

#include "check.hpp"
#include "owner.hpp"
#include "pending_error.hpp"
#include "stream_ref.hpp"

CUGUARD_DETAIL_BEGIN

namespace detail {
struct event_resource {
  using handle = cudaEvent_t;
  static constexpr const char* release_call = "cudaEventDestroy";
  CUGUARD_DETAIL_LOCAL static cudaError_t release(handle event) noexcept { return cudaEventDestroy(event); }
};
}  // namespace detail

/// Owns an event on the current device. Move-only; a moved-from event holds null.
class event {
 public:
  /// An event that can be timed.
  CUGUARD_DETAIL_MAY_FAIL event(source_location where = source_location::current()) : event(cudaEventDefault, where) {}

  /// `flags` are those of cudaEventCreateWithFlags.
  CUGUARD_DETAIL_MAY_FAIL explicit event(unsigned flags, source_location where = source_location::current()) {
    cudaEvent_t created = nullptr;
    detail::check(cudaEventCreateWithFlags(&created, flags), "cudaEventCreateWithFlags", where);
    owner_ = {created, where};
  }

  /// Makes the event happen when the work queued on `stream` so far has finished.
  CUGUARD_DETAIL_MAY_FAIL void record(detail::stream_ref stream, source_location where = source_location::current()) {
    detail::check(cudaEventRecord(get(), stream.handle), "cudaEventRecord", where);
  }

  /// Waits until the event has happened, and throws if the work before it failed or an error is pending.
  CUGUARD_DETAIL_MAY_FAIL void synchronize(source_location where = source_location::current()) const {
    detail::check_wait(cudaEventSynchronize(get()), "cudaEventSynchronize", where);
  }

  /// Whether the event has happened. Does not wait.
  [[nodiscard]] CUGUARD_DETAIL_MAY_FAIL bool ready(source_location where = source_location::current()) const {
    return detail::check_allowing(cudaErrorNotReady, cudaEventQuery(get()), "cudaEventQuery", where) == cudaSuccess;
  }

  /// The GPU's time from `start` to this event. Both must have happened.
  [[nodiscard]] CUGUARD_DETAIL_MAY_FAIL float milliseconds_since(
      cudaEvent_t start, source_location where = source_location::current()) const {
    float milliseconds = 0;
    detail::check(cudaEventElapsedTime(&milliseconds, start, get()), "cudaEventElapsedTime", where);
    return milliseconds;
  }

  cudaEvent_t get() const noexcept { return owner_.get(); }
  operator cudaEvent_t() const& noexcept { return get(); }
  operator cudaEvent_t() const&& = delete;  // the handle would outlive the event

 private:
  detail::owner<detail::event_resource> owner_;
};

CUGUARD_DETAIL_END
