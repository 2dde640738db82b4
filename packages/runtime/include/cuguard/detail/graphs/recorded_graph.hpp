// Keeps a graph's launches in the launch record for as long as the graph lives.
#pragma once

#include "../owners/owner.hpp"
#include "../record/launch_in_progress.hpp"

CUGUARD_DETAIL_BEGIN
namespace detail {

// A launch that went into a graph.
struct recorded_node {
  cudaGraphNode_t node;
  launch_slot* slot;  // null if the record had no room to keep it
};

// The launches of one graph. Another module may add to them during a capture.
struct graph_launches {
  launch_record* record;  // null if there is none
  unsigned serial;        // the graph's number in the record
  unsigned count;
  recorded_node* nodes;  // from malloc
  unsigned capacity;
  bool is_handle_exposed;
};
CUGUARD_DETAIL_SHARED_LAYOUT(recorded_node, 16);
CUGUARD_DETAIL_SHARED_LAYOUT(graph_launches, 32);

// Owns a graph_launches, and releases its slots in the launch record when it is destroyed.
struct recorded_graph : graph_launches {
  CUGUARD_DETAIL_API recorded_graph() noexcept;
  recorded_graph(const recorded_graph&) = delete;
  CUGUARD_DETAIL_API ~recorded_graph();

  // Notes that the program has been given the graph's handle, and so may now run the graph without cuguard's knowledge.
  CUGUARD_DETAIL_API void expose_handle() noexcept;
};

struct graph_resource {
  using handle = cudaGraph_t;
  static constexpr const char* release_call = "cudaGraphDestroy";
  CUGUARD_DETAIL_LOCAL static cudaError_t release(handle graph) noexcept { return cudaGraphDestroy(graph); }
};

// The contents of a cuguard::graph. Each graph_exec made from the graph shares them, since its updates name the nodes.
struct graph_state {
  owner<graph_resource> handle;
  recorded_graph launches;
};

}  // namespace detail
CUGUARD_DETAIL_END
