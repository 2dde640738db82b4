// Waits for GPU work. Each wait tells the launch record what it has seen finish.
#pragma once

#include <utility>

#include "../failure/failure.hpp"
#include "../failure/process_state.hpp"
#include "../record/checkpoint.hpp"
#include "stream_ref.hpp"

CUGUARD_DETAIL_BEGIN
namespace detail {

// Takes a checkpoint of the work queued on `stream` so far. Call it before the wait, or before recording the event.
CUGUARD_DETAIL_API checkpoint checkpoint_of(cudaStream_t stream) noexcept;

// This thread's current context. The id is 0 if there is none.
CUGUARD_DETAIL_API context_ref current_context_ref() noexcept;

// These give null if the work has succeeded, no error is pending, and no access was skipped. `seconds` is a time limit.
CUGUARD_DETAIL_API failure* wait_for_stream(cudaStream_t stream, source_location where) noexcept;
CUGUARD_DETAIL_API failure* wait_for_stream(cudaStream_t stream, double seconds, source_location where) noexcept;
CUGUARD_DETAIL_API failure* wait_for_event(cudaEvent_t event, checkpoint since, source_location where) noexcept;
CUGUARD_DETAIL_API failure* wait_for_event(cudaEvent_t event, checkpoint since, context_ref context, double seconds,
                                           source_location where) noexcept;

// Checks the status of a stream or event query, for which cudaErrorNotReady is not a failure. Unlike the waits, it does
// not look for a pending error.
CUGUARD_DETAIL_API failure* check_query(checkpoint since, cudaError_t code, const char* call,
                                        source_location where) noexcept;

// If `code` is success, tells the launch record that the work covered by `since` has finished. Returns `code`.
CUGUARD_DETAIL_API cudaError_t record_wait_result(checkpoint since, cudaError_t code) noexcept;

// A checked function makes one of these before it waits for a stream, and passes the status to ended().
struct stream_wait {
  CUGUARD_DETAIL_LOCAL explicit stream_wait(stream_ref stream) noexcept : since(checkpoint_of(stream.handle)) {}
  CUGUARD_DETAIL_LOCAL cudaError_t ended(cudaError_t code) const noexcept { return record_wait_result(since, code); }

  checkpoint since;
};

// Like stream_wait, for cudaDeviceSynchronize, which waits for the whole current context.
class context_wait {
 public:
  CUGUARD_DETAIL_API context_wait() noexcept;
  CUGUARD_DETAIL_API cudaError_t ended(cudaError_t code) const noexcept;

 private:
  unsigned long long started_;  // by the record's clock; 0 if there is no record
};

// These convert a std::chrono duration or time point to seconds from now, without the cost of including <chrono>.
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
