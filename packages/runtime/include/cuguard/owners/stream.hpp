#pragma once

#include "../detail/owners/owner.hpp"
#include "../detail/owners/waits.hpp"
#include "../reporting/checks.hpp"

CUGUARD_DETAIL_BEGIN

namespace detail {
struct stream_resource {
  using handle = cudaStream_t;
  static constexpr const char* release_call = "cudaStreamDestroy";
  CUGUARD_DETAIL_LOCAL static cudaError_t release(handle stream) noexcept { return cudaStreamDestroy(stream); }
};
}  // namespace detail

/// Owns a stream on the current device. Move-only; a moved-from stream holds null.
class stream {
 public:
  /// A stream that is ordered with the legacy default stream, as one from cudaStreamCreate is.
  CUGUARD_DETAIL_MAY_FAIL stream(source_location where = source_location::current())
      : stream(cudaStreamDefault, 0, where) {}

  /// `flags` and `priority` are those of cudaStreamCreateWithPriority.
  CUGUARD_DETAIL_MAY_FAIL explicit stream(unsigned flags, int priority = 0,
                                          source_location where = source_location::current()) {
    cudaStream_t created = nullptr;
    detail::check(cudaStreamCreateWithPriority(&created, flags, priority), "cudaStreamCreateWithPriority", where);
    owner_ = {created, where};
  }

  /// Waits for the work queued so far, and throws if any of it failed or an error is pending.
  CUGUARD_DETAIL_MAY_FAIL void synchronize(source_location where = source_location::current()) const {
    detail::raise_if_failed(detail::wait_for_stream(get(), where));
  }

  /// The same, but throws once `deadline` has passed. That is a std::chrono duration or time point.
  template <class Deadline, detail::if_deadline<Deadline> = 0>
  CUGUARD_DETAIL_MAY_FAIL void synchronize(const Deadline& deadline,
                                           source_location where = source_location::current()) const {
    detail::raise_if_failed(detail::wait_for_stream(get(), detail::seconds_until(deadline), where));
  }

  /// Whether the work queued so far has finished. Does not wait.
  [[nodiscard]] CUGUARD_DETAIL_MAY_FAIL bool ready(source_location where = source_location::current()) const {
    const detail::checkpoint since = detail::checkpoint_of(get());
    const cudaError_t code = cudaStreamQuery(get());
    detail::raise_if_failed(detail::check_query(since, code, "cudaStreamQuery", where));
    return code == cudaSuccess;
  }

  /// Holds back work queued from now on until `event` has happened. The host does not wait.
  CUGUARD_DETAIL_MAY_FAIL void wait(cudaEvent_t event, source_location where = source_location::current()) const {
    detail::check(cudaStreamWaitEvent(get(), event, 0), "cudaStreamWaitEvent", where);
  }

  cudaStream_t get() const noexcept { return owner_.get(); }
  operator cudaStream_t() const& noexcept { return get(); }
  operator cudaStream_t() const&& = delete;  // the handle would outlive the stream

 private:
  detail::owner<detail::stream_resource> owner_;
};

CUGUARD_DETAIL_END
