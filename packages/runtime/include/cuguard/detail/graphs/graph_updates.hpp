// Launches and updates an executable graph. The functions that return a failure return null on success.
#pragma once

#include <algorithm>
#include <functional>
#include <vector>

#include "../launches/launch_call.hpp"
#include "recorded_graph.hpp"

CUGUARD_DETAIL_BEGIN
namespace detail {

// Launches `graph` on `stream`, and records the replay. `launches` are those in the graph; null for an empty
// graph_exec.
CUGUARD_DETAIL_API failure* replay_graph(cudaGraphExec_t graph, const graph_launches* launches, cudaStream_t stream,
                                         source_location where) noexcept;

// Takes every parameter from `newer`, which is null for an empty graph.
CUGUARD_DETAIL_API failure* update_graph(cudaGraphExec_t graph, const graph_state* newer,
                                         source_location where) noexcept;

// Replaces a kernel node's kernel, configuration and arguments with those of `call`.
CUGUARD_DETAIL_API failure* set_kernel_node(cudaGraphExec_t graph, cudaGraphNode_t node,
                                            const launch_call& call) noexcept;

// Adds a copy of each launch in `original` to `copy`.
CUGUARD_DETAIL_API void copy_launches(graph_launches& copy, const graph_launches& original) noexcept;

// Writes a node's new launch into `edited`, at the position that the node has in `source`.
CUGUARD_DETAIL_API void record_node_update(graph_launches& edited, const graph_launches& source, cudaGraphNode_t node,
                                           const launch_call& call) noexcept;

// The failure for a node that belongs to another graph.
CUGUARD_DETAIL_API failure* foreign_node_failure(source_location where) noexcept;

// Stores up to `capacity` of a graph's nodes in `nodes`, and returns their number, or 0 on failure. If `nodes` is null,
// it only counts them.
CUGUARD_DETAIL_API std::size_t list_nodes(cudaGraph_t graph, cudaGraphNode_t* nodes, std::size_t capacity) noexcept;

// A graph's nodes, read when they are first needed.
class node_set {
 public:
  CUGUARD_DETAIL_LOCAL bool contains(cudaGraph_t graph, cudaGraphNode_t node) {
    if (graph && sorted_.empty()) {
      sorted_.resize(list_nodes(graph, nullptr, 0));
      if (!sorted_.empty()) sorted_.resize(list_nodes(graph, sorted_.data(), sorted_.size()));
      std::sort(sorted_.begin(), sorted_.end(), std::less<>());
    }
    // If CUDA could not list the nodes, accept any: CUDA will refuse the update too, and give the reason.
    return node && graph &&
           (sorted_.empty() || std::binary_search(sorted_.begin(), sorted_.end(), node, std::less<>()));
  }

 private:
  std::vector<cudaGraphNode_t> sorted_;
};

}  // namespace detail
CUGUARD_DETAIL_END
