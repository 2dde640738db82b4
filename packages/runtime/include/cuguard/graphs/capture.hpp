#pragma once

#include <utility>

#include "../detail/graphs/open_capture.hpp"
#include "../detail/owners/stream_ref.hpp"
#include "../detail/reporting/raise.hpp"
#include "graph.hpp"

CUGUARD_DETAIL_BEGIN

/// Records the work that is queued on a stream into a graph, from construction until end(). The stream must outlive the
/// capture. If end() is never called, the destructor ends the capture and discards it, so an exception leaves the
/// stream usable. It logs that, unless an exception is unwinding the stack.
///
///   cuguard::capture recording(stream);
///   cuguard::launch(step, {cuguard::over(count), stream}, values);
///   const cuguard::graph_exec steps(recording.end());
class capture {
 public:
  /// Starts to capture `stream`. `mode` is passed to cudaStreamBeginCapture. Throws if that call fails, or if the error
  /// of an earlier call is pending.
  [[nodiscard]] CUGUARD_DETAIL_MAY_FAIL explicit capture(detail::stream_ref stream,
                                                         cudaStreamCaptureMode mode = cudaStreamCaptureModeThreadLocal,
                                                         source_location where = source_location::current())
      : made_(nullptr, where) {
    detail::raise_if_failed(detail::begin_capture(open_, *made_.state_, stream.handle, mode, where));
  }

  capture(const capture&) = delete;
  capture& operator=(const capture&) = delete;

  CUGUARD_DETAIL_LOCAL ~capture() {
    if (open_.stream) detail::discard_capture(open_, *made_.state_);
  }

  /// The graph node of the latest launch or copy on the captured stream, to pass to graph_exec::set_kernel or set_copy
  /// later. Null if there is none, or if the capture has ended.
  CUGUARD_DETAIL_LOCAL cudaGraphNode_t last_node() const noexcept {
    return open_.stream ? detail::last_captured_node(open_.stream) : nullptr;
  }

  /// Ends the capture, and gives its graph. Throws if the capture was invalidated, or has already ended.
  [[nodiscard]] CUGUARD_DETAIL_MAY_FAIL graph end(source_location where = source_location::current()) {
    detail::raise_if_failed(detail::end_capture(open_, made_.state_.get(), where));
    return std::move(made_);
  }

 private:
  graph made_;
  detail::open_capture open_{};
};

CUGUARD_DETAIL_END
