// The state of a cuguard::capture, and the functions that start and end one.
#pragma once

#include "recorded_graph.hpp"

CUGUARD_DETAIL_BEGIN
namespace detail {

// The first failure that is known to have invalidated a capture.
struct invalidating_call {
  source_location where;
  int thread;  // 0 if no such failure is known
  bool is_certain;
  char words[400];
};

// A capture in progress. It is a node of a list in the launch record, which the record's `capture_lock` protects.
struct open_capture {
  source_location where;
  cudaStreamCaptureMode mode;
  int thread;
  invalidating_call cause;
  open_capture* next;
  cudaStream_t stream;  // null once it has ended
  unsigned long long id;
  bool is_listed;
  bool ended_invalid;
  graph_launches* launches;
};
CUGUARD_DETAIL_SHARED_LAYOUT(open_capture, 488);

// Starts to capture `stream` into `made`. Like end_capture, it returns null on success.
CUGUARD_DETAIL_API failure* begin_capture(open_capture& capture, graph_state& made, cudaStream_t stream,
                                          cudaStreamCaptureMode mode, source_location where) noexcept;

// Ends the capture, and stores its graph in `made`. `made` is null if an earlier call has already returned the graph.
CUGUARD_DETAIL_API failure* end_capture(open_capture& capture, graph_state* made, source_location where) noexcept;

// Ends a capture that is still open, and logs that unless an exception is unwinding the stack.
CUGUARD_DETAIL_API void discard_capture(open_capture& capture, graph_state& made) noexcept;

// The node that a captured stream's next work will follow, or null.
CUGUARD_DETAIL_API cudaGraphNode_t last_captured_node(cudaStream_t stream) noexcept;

}  // namespace detail
CUGUARD_DETAIL_END
