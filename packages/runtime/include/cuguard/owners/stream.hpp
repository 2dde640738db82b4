#pragma once

#include "../detail/owners/shared_stream.hpp"
#include "../detail/owners/waits.hpp"
#include "../reporting/checks.hpp"

CUGUARD_DETAIL_BEGIN

namespace detail {
struct buffer_stream;
}  // namespace detail

/// Owns a CUDA stream on the current device, and converts to cudaStream_t. Move-only; a moved-from stream holds null.
/// The destructor never throws. While a stream-ordered buffer still needs the CUDA stream, that buffer keeps it alive.
///
///   cuguard::stream stream;
///   cuguard::launch(scale, {cuguard::over(values.size()), stream}, values, 2.0f);
///   stream.synchronize();
class stream {
 public:
  /// Creates a stream that is ordered with the legacy default stream, as cudaStreamCreate does. Throws if CUDA cannot
  /// create it.
  CUGUARD_DETAIL_MAY_FAIL stream(source_location where = source_location::current())
      : stream(cudaStreamDefault, 0, where) {}

  /// Creates a stream, passing `flags` and `priority` to cudaStreamCreateWithPriority. Throws if that call fails.
  CUGUARD_DETAIL_MAY_FAIL explicit stream(unsigned flags, int priority = 0,
                                          source_location where = source_location::current()) {
    cudaStream_t created = nullptr;
    detail::check(cudaStreamCreateWithPriority(&created, flags, priority), "cudaStreamCreateWithPriority", where);
    owner_ = detail::shared_stream({created, where});
  }

  /// Waits for the work queued so far. Throws if any of it failed, a guard skipped an access, or an error is pending.
  CUGUARD_DETAIL_MAY_FAIL void synchronize(source_location where = source_location::current()) const {
    detail::raise_if_failed(detail::wait_for_stream(get(), where));
  }

  /// Like synchronize(), but throws an error of kind `timeout` once `deadline` has passed. `deadline` is a std::chrono
  /// duration or time point. The work goes on, so the program can wait again.
  template <class Deadline, detail::if_deadline<Deadline> = 0>
  CUGUARD_DETAIL_MAY_FAIL void synchronize(const Deadline& deadline,
                                           source_location where = source_location::current()) const {
    detail::raise_if_failed(detail::wait_for_stream(get(), detail::seconds_until(deadline), where));
  }

  /// Whether the work queued so far has finished. It does not wait. Throws if that work failed, or if it has finished
  /// and a guard skipped an access.
  [[nodiscard]] CUGUARD_DETAIL_MAY_FAIL bool ready(source_location where = source_location::current()) const {
    const detail::checkpoint since = detail::checkpoint_of(get());
    const cudaError_t code = cudaStreamQuery(get());
    detail::raise_if_failed(detail::check_query(since, code, "cudaStreamQuery", where));
    return code == cudaSuccess;
  }

  /// Makes the work queued from now on wait until `event` has happened. The host does not wait. Throws if CUDA refuses.
  CUGUARD_DETAIL_MAY_FAIL void wait(cudaEvent_t event, source_location where = source_location::current()) const {
    detail::check(cudaStreamWaitEvent(get(), event, 0), "cudaStreamWaitEvent", where);
  }

  /// The raw handle, which this object still owns.
  cudaStream_t get() const noexcept { return owner_.get(); }
  operator cudaStream_t() const& noexcept { return get(); }
  operator cudaStream_t() const&& = delete;  // the handle would outlive the stream

 private:
  friend struct detail::buffer_stream;

  detail::shared_stream owner_;
};

CUGUARD_DETAIL_END
