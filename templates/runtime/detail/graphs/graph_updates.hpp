// Checks changes to an executable graph, and puts refusals into words.
#pragma once

#include <algorithm>
#include <functional>
#include <vector>

#include "../launches/launch_report.hpp"
#include "graph.hpp"

CUGUARD_DETAIL_BEGIN
namespace detail {

// A graph's nodes, read when they are first needed.
class node_set {
 public:
  CUGUARD_DETAIL_LOCAL bool contains(cudaGraph_t graph, cudaGraphNode_t node) {
    std::size_t count = 0;
    if (graph && sorted_.empty() && cudaGraphGetNodes(graph, nullptr, &count) == cudaSuccess && count > 0) {
      sorted_.resize(count);
      settle(cudaGraphGetNodes(graph, sorted_.data(), &count));
      std::sort(sorted_.begin(), sorted_.end(), std::less<>());
    }
    // If CUDA would not list them, it will refuse the update too, with the reason.
    return node && graph &&
           (sorted_.empty() || std::binary_search(sorted_.begin(), sorted_.end(), node, std::less<>()));
  }

 private:
  std::vector<cudaGraphNode_t> sorted_;
};

CUGUARD_DETAIL_RAISE void raise_foreign_node(source_location where) {
  report out(error_kind::bad_argument, look_up(cudaErrorInvalidValue), where);
  out.line("the node is not in the graph that this graph_exec was made from");
  raise_refusal(out);
}

CUGUARD_DETAIL_COLD const char* update_refusal(cudaGraphExecUpdateResult result) noexcept {
  if (result == cudaGraphExecUpdateErrorTopologyChanged) return "its nodes or their dependencies differ";
  if (result == cudaGraphExecUpdateErrorNodeTypeChanged) return "a node is of another type";
  if (result == cudaGraphExecUpdateErrorParametersChanged)
    return "a node has a parameter that cannot be changed in this way";
  if (result == cudaGraphExecUpdateErrorAttributesChanged) return "a kernel's launch attributes differ";
  if (result == cudaGraphExecUpdateErrorFunctionChanged ||
      result == cudaGraphExecUpdateErrorUnsupportedFunctionChange) {
    return "a kernel cannot take the place of the earlier one";
  }
  return result == cudaGraphExecUpdateErrorNotSupported ? "it has a node that cannot be updated"
                                                        : "CUDA gave no reason";
}

CUGUARD_DETAIL_COLD void describe_failed_update(report& out, const cudaGraphExecUpdateResultInfo& outcome,
                                                const graph_state* newer) noexcept {
  if (out.entry.code != cudaErrorGraphExecUpdateFailure)
    return describe_failed_call<cudaError_t>(out, "cudaGraphExecUpdate");
  out.kind = error_kind::refused_update;
  out.line("the graph cannot be applied as an update");
  out.line("%s", update_refusal(outcome.result));
  out.fact("call", "cudaGraphExecUpdate");
  out.fact("reason", "%s", update_refusal(outcome.result));
  out.place("at", out.where);
  for (const recorded_node& each : newer->launches.nodes) {
    if (!each.slot || !each.node || each.node != outcome.errorNode) continue;
    const slot_lock lock(*each.slot);
    describe_entry(out, "captured", *newer->launches.record, each.slot->entry);
  }
  describe_status(out, "cudaGraphExecUpdate", text(), "Make a new graph_exec from it.");
}

// An update cannot change these, and would otherwise drop them without a word.
CUGUARD_DETAIL_LOCAL bool keeps_attributes(cudaGraphNode_t node, const launch_request& request) noexcept {
  cudaKernelNodeAttrValue value{};
  if (request.is_cooperative) {
    settle(cudaGraphKernelNodeGetAttribute(node, cudaLaunchAttributeCooperative, &value));
    if (!value.cooperative) return false;
  }
  if (!request.has_cluster) return true;
  settle(cudaGraphKernelNodeGetAttribute(node, cudaLaunchAttributeClusterDimension, &value));
  const dim3 wanted = narrow(request.cluster);
  return value.clusterDim.x == wanted.x && value.clusterDim.y == wanted.y && value.clusterDim.z == wanted.z;
}

CUGUARD_DETAIL_RAISE void raise_changed_attributes(source_location where) {
  report out(error_kind::refused_update, look_up(cudaErrorInvalidValue), where);
  out.line("an update cannot give a node another cluster shape, or make it cooperative");
  raise_refusal(out);
}

CUGUARD_DETAIL_MAY_FAIL CUGUARD_DETAIL_LOCAL void set_kernel_node(cudaGraphExec_t graph, cudaGraphNode_t node,
                                                                  const launch_call& call, launch_outcome outcome) {
  const launch_request& request = call.request;
  if (outcome.how == outcome.done) {
    if (!keeps_attributes(node, request)) raise_changed_attributes(request.where);
    if (request.opts_in) opt_in(call.kernel, request);
    const cudaKernelNodeParams parameters{const_cast<void*>(call.kernel),
                                          narrow(request.grid),
                                          narrow(request.block),
                                          static_cast<unsigned>(request.shared_bytes.bits),
                                          call.addresses,
                                          nullptr};
    outcome = {launch_outcome::refused, cudaGraphExecKernelNodeSetParams(graph, node, &parameters)};
    if (outcome.code == cudaSuccess) return;
  }
  report out(error_kind::refused_update, status_of(outcome), request.where);
  describe_failed_launch(out, call, outcome, "cudaGraphExecKernelNodeSetParams", "update");
  out.raise();
}

}  // namespace detail
CUGUARD_DETAIL_END
