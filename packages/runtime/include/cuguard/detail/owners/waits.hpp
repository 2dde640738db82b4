// Waits for GPU work. Each wait tells the launch record what it has seen finish.
#pragma once

#include <utility>

#include "../failure/failure.hpp"
#include "../failure/process_state.hpp"
#include "../record/checkpoint.hpp"
#include "stream_ref.hpp"

CUGUARD_DETAIL_BEGIN
namespace detail {

// This must be called before the wait, or the event, that the checkpoint is for.
CUGUARD_DETAIL_API checkpoint checkpoint_of(cudaStream_t stream) noexcept;

// Its id is 0 if this thread has no context.
CUGUARD_DETAIL_API context_ref current_context_ref() noexcept;

// These give null if the work has succeeded, no error is pending, and no access was skipped. `seconds` is a time limit.
CUGUARD_DETAIL_API failure* wait_for_stream(cudaStream_t stream, source_location where) noexcept;
CUGUARD_DETAIL_API failure* wait_for_stream(cudaStream_t stream, double seconds, source_location where) noexcept;
CUGUARD_DETAIL_API failure* wait_for_event(cudaEvent_t event, checkpoint since, source_location where) noexcept;
CUGUARD_DETAIL_API failure* wait_for_event(cudaEvent_t event, checkpoint since, context_ref context, double seconds,
                                           source_location where) noexcept;

// The same for the status of a query, which may also be cudaErrorNotReady. A query does not look for a pending error.
CUGUARD_DETAIL_API failure* check_query(checkpoint since, cudaError_t code, const char* call,
                                        source_location where) noexcept;

// Tells the record of a wait that began after `since` was taken, if it succeeded. Gives `code` back.
CUGUARD_DETAIL_API cudaError_t record_wait_result(checkpoint since, cudaError_t code) noexcept;

// A checked function makes one of these before it waits for a stream, and passes the status to ended().
struct stream_wait {
  CUGUARD_DETAIL_LOCAL explicit stream_wait(stream_ref stream) noexcept : since(checkpoint_of(stream.handle)) {}
  CUGUARD_DETAIL_LOCAL cudaError_t ended(cudaError_t code) const noexcept { return record_wait_result(since, code); }

  checkpoint since;
};

// The same for cudaDeviceSynchronize, which waits for the current context.
class context_wait {
 public:
  CUGUARD_DETAIL_API context_wait() noexcept;
  CUGUARD_DETAIL_API cudaError_t ended(cudaError_t code) const noexcept;

 private:
  unsigned long long started_;  // by the record's clock; 0 if there is no record
};

// These take the types of <chrono> without the cost of including it.
template <class Duration, class Period = typename Duration::period>
auto seconds_until(const Duration& limit) noexcept -> decltype(limit.count(), 0.0) {
  return static_cast<double>(limit.count()) * static_cast<double>(Period::num) / static_cast<double>(Period::den);
}

template <class Time, class Clock = typename Time::clock>
double seconds_until(const Time& deadline) noexcept {
  return seconds_until(deadline.time_since_epoch()) - seconds_until(Clock::now().time_since_epoch());
}

template <class Deadline>
using if_deadline = decltype(static_cast<int>(seconds_until(std::declval<const Deadline&>())));

}  // namespace detail
CUGUARD_DETAIL_END
