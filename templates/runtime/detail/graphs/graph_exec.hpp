#pragma once

#include <cstddef>
#include <memory>

#include "../checks/pending_error.hpp"
#include "../launches/launch.hpp"
#include "graph.hpp"
#include "graph_updates.hpp"

CUGUARD_DETAIL_BEGIN

namespace detail {
struct graph_exec_resource {
  using handle = cudaGraphExec_t;
  static constexpr const char* release_call = "cudaGraphExecDestroy";
  CUGUARD_DETAIL_LOCAL static cudaError_t release(handle graph) noexcept { return cudaGraphExecDestroy(graph); }
};
}  // namespace detail

/// Owns a graph that is ready to run. Move-only; a default-constructed or moved-from one holds null. Updates name the
/// nodes of the graph that it was made from, which it keeps alive, and apply to later launches only.
class graph_exec {
 public:
  graph_exec() noexcept = default;

  /// `flags` are those of cudaGraphInstantiateWithFlags.
  CUGUARD_DETAIL_MAY_FAIL CUGUARD_DETAIL_LOCAL explicit graph_exec(const graph& source, unsigned long long flags = 0,
                                                                   source_location where = source_location::current())
      : source_(source.state_), latest_(source.state_) {
    cudaGraphExec_t created = nullptr;
    detail::check(cudaGraphInstantiateWithFlags(&created, source.handle(), flags), "cudaGraphInstantiateWithFlags",
                  where);
    owner_ = {created, where};
  }

  /// Queues one run of the graph, and throws if an earlier error is pending. Never synchronises.
  CUGUARD_DETAIL_MAY_FAIL CUGUARD_DETAIL_LOCAL void launch(detail::stream_ref stream,
                                                           source_location where = source_location::current()) const {
    detail::require_nothing_pending("the launch of a graph", where);
    detail::launch_description replay{detail::launch_kind::replay, stream.handle, where};
    if (latest_) {
      replay.graph = launches().serial;
      replay.graph_size = static_cast<unsigned>(launches().nodes.size());
    }
    detail::launch_in_progress progress;
    detail::locate_launch(progress, replay.kind, stream.handle);
    detail::start_launch(progress, replay);
    const cudaError_t code = cudaGraphLaunch(owner_.get(), stream.handle);
    const cudaError_t fault = detail::end_launch(progress, code);
    detail::check(code, "cudaGraphLaunch", where);
    detail::check(fault, detail::traced_wait, where);
  }

  /// Takes every parameter from a graph of the same structure, and throws if CUDA cannot do that.
  CUGUARD_DETAIL_MAY_FAIL CUGUARD_DETAIL_LOCAL void update(const graph& newer,
                                                           source_location where = source_location::current()) {
    cudaGraphExecUpdateResultInfo outcome{};
    const cudaError_t code = apply(newer, outcome);
    if (code == cudaSuccess) return;
    detail::report out(error_kind::failed_call, detail::library<cudaError_t>::take(code), where);
    detail::describe_failed_update(out, outcome, newer.state_.get());
    out.raise();
  }

  /// Like update, but returns the failure, whatever the policy. The usual answer is to make a new graph_exec.
  [[nodiscard]] CUGUARD_DETAIL_LOCAL result try_update(const graph& newer,
                                                       source_location where = source_location::current()) {
    cudaGraphExecUpdateResultInfo outcome{};
    const cudaError_t code = apply(newer, outcome);
    if (code == cudaSuccess) return {};
    detail::report out(error_kind::failed_call, detail::library<cudaError_t>::take(code), where);
    detail::describe_failed_update(out, outcome, newer.state_.get());
    return detail::result_of(out);
  }

  /// Gives a kernel's node a new kernel, shape and arguments, checked as by launch(). The configuration's stream and
  /// cudaLaunchAttribute values are not used, and its cluster and cooperative must be those of the node.
  template <class... Parameters>
  CUGUARD_DETAIL_MAY_FAIL CUGUARD_DETAIL_LOCAL void set_kernel(cudaGraphNode_t node, void (*kernel)(Parameters...),
                                                               const launch_config& config,
                                                               detail::fitted_if_integer<Parameters>... arguments) {
    const detail::prepared_call<sizeof...(Parameters), false> call(
        reinterpret_cast<const void*>(kernel), nullptr, config,
        detail::named<decltype(arguments)>{nullptr, arguments}...);
    require_own(node, call.request.where);
    detail::set_kernel_node(owner_.get(), node, call, call.outcome);
    record_update(node, call);
  }

  /// Gives a copy's node new ends and a new size. Each end must stay in the same kind of memory, on the same device.
  CUGUARD_DETAIL_MAY_FAIL CUGUARD_DETAIL_LOCAL void set_copy(cudaGraphNode_t node, void* to, const void* from,
                                                             std::size_t bytes,
                                                             source_location where = source_location::current()) {
    require_own(node, where);
    detail::check(cudaGraphExecMemcpyNodeSetParams1D(owner_.get(), node, to, from, bytes, cudaMemcpyDefault),
                  "cudaGraphExecMemcpyNodeSetParams1D", where);
  }

  /// cuguard cannot see what is done with the handle, so the graph's launches stay suspects from then on.
  cudaGraphExec_t get() const noexcept {
    if (latest_) launches().lend();
    return owner_.get();
  }
  operator cudaGraphExec_t() const& noexcept { return get(); }
  operator cudaGraphExec_t() const&& = delete;  // the handle would outlive the graph_exec

 private:
  detail::recorded_graph& launches() const noexcept { return edited_ ? *edited_ : latest_->launches; }

  CUGUARD_DETAIL_LOCAL cudaError_t apply(const graph& newer, cudaGraphExecUpdateResultInfo& outcome) noexcept {
    const cudaError_t code = cudaGraphExecUpdate(owner_.get(), newer.handle(), &outcome);
    if (code != cudaSuccess) return code;
    latest_ = newer.state_;
    edited_.reset();
    return code;
  }

  // CUDA does not check that a node is alive, and names no reason for one of another graph.
  CUGUARD_DETAIL_MAY_FAIL CUGUARD_DETAIL_LOCAL void require_own(cudaGraphNode_t node, source_location where) {
    if (!nodes_.contains(source_ ? source_->handle.get() : nullptr, node)) detail::raise_foreign_node(where);
  }

  // Other graph_execs may share the graph's entries, so this one changes copies of them.
  CUGUARD_DETAIL_LOCAL void record_update(cudaGraphNode_t node, const detail::launch_call& call) {
    if (!edited_) {
      edited_ = std::make_unique<detail::recorded_graph>();
      for (const detail::recorded_node& each : latest_->launches.nodes) edited_->adopt_copy(each.slot, each.node);
    }
    const auto& nodes = source_->launches.nodes;
    for (std::size_t i = 0; i < nodes.size() && nodes.size() == edited_->nodes.size(); ++i) {
      detail::launch_slot* const slot = edited_->nodes[i].slot;
      if (nodes[i].node != node || !slot) continue;
      const detail::slot_lock lock(*slot);
      detail::write_launch(slot->entry, detail::describe_call(call));
      slot->entry.is_updated = true;
      return;
    }
  }

  std::shared_ptr<detail::graph_state> source_;
  std::shared_ptr<detail::graph_state> latest_;  // the one that update() took last
  std::unique_ptr<detail::recorded_graph> edited_;
  detail::node_set nodes_;
  detail::owner<detail::graph_exec_resource> owner_;
};

CUGUARD_DETAIL_END
