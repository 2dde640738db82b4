#pragma once

#include <cstddef>
#include <exception>
#include <utility>

#include "../checks/pending_error.hpp"
#include "../owners/stream_ref.hpp"
#include "capture_report.hpp"
#include "graph.hpp"

CUGUARD_DETAIL_BEGIN

/// Turns the work queued on a stream during its life into a graph. The stream must outlive it. Unless end() was called,
/// the destructor ends the capture and discards it, so the stream stays usable when an exception passes.
class capture {
 public:
  [[nodiscard]] CUGUARD_DETAIL_MAY_FAIL
      CUGUARD_DETAIL_LOCAL explicit capture(detail::stream_ref stream,
                                            cudaStreamCaptureMode mode = cudaStreamCaptureModeThreadLocal,
                                            source_location where = source_location::current())
      : made_(nullptr, where), record_(made_.state_->launches.record) {
    detail::require_nothing_pending("this capture", where);
    open_.where = where;
    open_.mode = mode;
    open_.thread = detail::thread_id();
    open_.launches = &made_.state_->launches;
    if (record_) {
      __atomic_store_n(&detail::own_recorder.captures, &detail::own_capture_hooks, __ATOMIC_RELAXED);
      __atomic_store_n(&record_->captures, &detail::own_capture_hooks, __ATOMIC_RELEASE);
    }
    detail::check(begin(stream.handle), "cudaStreamBeginCapture", where);
  }

  capture(const capture&) = delete;
  capture& operator=(const capture&) = delete;

  CUGUARD_DETAIL_LOCAL ~capture() {
    if (open_.stream) {
      const cudaError_t pending = cudaPeekAtLastError();
      const cudaError_t code = stop();
      if (code != cudaSuccess) detail::settle(code);
      if (std::uncaught_exceptions() == 0) log_discarded(code != cudaSuccess ? pending : cudaSuccess);
    }
    leave_list();
  }

  /// The node of the last launch or copy on the captured stream, for a later update. Null if there is none.
  CUGUARD_DETAIL_LOCAL cudaGraphNode_t last_node() const noexcept {
    return open_.stream ? detail::last_captured_node(open_.stream) : nullptr;
  }

  /// Ends the capture, and throws if it was invalidated.
  [[nodiscard]] CUGUARD_DETAIL_MAY_FAIL CUGUARD_DETAIL_LOCAL graph
  end(source_location where = source_location::current()) {
    if (!open_.stream) raise_ended_twice(where);
    const cudaError_t pending = cudaPeekAtLastError();  // a failure to end would overwrite it
    const cudaError_t code = stop();
    if (code != cudaSuccess) raise_failed_end(code, pending, where);
    leave_list();
    return std::move(made_);
  }

 private:
  // Each step is taken under the list's lock, so that a thread which invalidates the capture always finds it there.
  CUGUARD_DETAIL_LOCAL cudaError_t begin(cudaStream_t stream) noexcept {
    if (record_) record_->capture_lock.lock();
    const cudaError_t code = cudaStreamBeginCapture(stream, open_.mode);
    if (code == cudaSuccess) {
      open_.stream = stream;
      open_.id = detail::position_in_capture(stream).id;
      is_listed_ = record_ != nullptr;
      if (record_) detail::add_capture(*record_, open_);
    }
    if (record_) record_->capture_lock.unlock();
    return code;
  }

  CUGUARD_DETAIL_LOCAL cudaError_t stop() noexcept {
    cudaGraph_t handle = nullptr;
    if (record_) record_->capture_lock.lock();
    const cudaError_t code = cudaStreamEndCapture(std::exchange(open_.stream, nullptr), &handle);
    open_.ended_invalid = code == cudaErrorStreamCaptureInvalidated;
    if (record_) record_->capture_lock.unlock();
    if (code == cudaSuccess) made_.state_->handle = {handle, open_.where};
    return code;
  }

  void leave_list() noexcept {
    if (std::exchange(is_listed_, false)) detail::capture_list(*record_).remove(open_);
  }

  CUGUARD_DETAIL_RAISE void raise_failed_end(cudaError_t code, cudaError_t pending, source_location where) {
    detail::settle(code);
    const bool was_pending = pending != cudaSuccess && pending != code && open_.ended_invalid;
    detail::report out(error_kind::failed_call, detail::look_up(was_pending ? pending : code), where);
    if (!was_pending || !record_ || !detail::describe_invalidation(out, "cudaStreamEndCapture", true, *record_)) {
      detail::describe_failed_call<cudaError_t>(out, "cudaStreamEndCapture");
    }
    leave_list();
    out.raise();
  }

  CUGUARD_DETAIL_RAISE void raise_ended_twice(source_location where) const {
    detail::report out(error_kind::bad_argument, detail::look_up(cudaErrorInvalidValue), where);
    out.line("this capture has already ended");
    detail::raise_refusal(out);
  }

  CUGUARD_DETAIL_COLD void log_discarded(cudaError_t overwritten) const noexcept {
    detail::report out(error_kind::invalid_capture,
                       detail::look_up(overwritten ? overwritten : cudaErrorStreamCaptureInvalidated), open_.where);
    out.line("a capture was discarded, and none of its work will run");
    detail::describe_capture(out, open_);
    if (overwritten) out.line("an unchecked call in it failed with %s (%d)", out.entry.name, out.entry.code);
    out.line("Call end() to get its graph.");
    out.log();
  }

  graph made_;
  detail::launch_record* record_;
  detail::open_capture open_{};
  bool is_listed_ = false;
};

CUGUARD_DETAIL_END
