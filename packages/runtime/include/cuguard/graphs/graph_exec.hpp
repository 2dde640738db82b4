#pragma once

#include <cstddef>
#include <memory>

#include "../detail/graphs/graph_updates.hpp"
#include "../launches/launch.hpp"
#include "../reporting/checks.hpp"
#include "graph.hpp"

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
  CUGUARD_DETAIL_MAY_FAIL explicit graph_exec(const graph& source, unsigned long long flags = 0,
                                              source_location where = source_location::current())
      : source_(source.state_), latest_(source.state_) {
    cudaGraphExec_t created = nullptr;
    detail::check(cudaGraphInstantiateWithFlags(&created, source.handle(), flags), "cudaGraphInstantiateWithFlags",
                  where);
    owner_ = {created, where};
  }

  /// Queues one run of the graph, and throws if an earlier error is pending. Never synchronises.
  CUGUARD_DETAIL_MAY_FAIL void launch(detail::stream_ref stream,
                                      source_location where = source_location::current()) const {
    detail::raise_if_failed(detail::replay_graph(owner_.get(), latest_ ? &launches() : nullptr, stream.handle, where));
  }

  /// Takes every parameter from a graph of the same structure, and throws if CUDA cannot do that.
  CUGUARD_DETAIL_MAY_FAIL void update(const graph& newer, source_location where = source_location::current()) {
    detail::raise_if_failed(apply(newer, where));
  }

  /// Like update, but returns the failure, whatever the policy. The usual answer is to make a new graph_exec.
  [[nodiscard]] CUGUARD_DETAIL_LOCAL result try_update(const graph& newer,
                                                       source_location where = source_location::current()) {
    return detail::result_of(apply(newer, where));
  }

  /// Gives a kernel's node a new kernel, shape and arguments, checked as by launch(). The configuration's stream and
  /// cudaLaunchAttribute values are not used, and its cluster and cooperative must be those of the node.
  template <class... Parameters>
  CUGUARD_DETAIL_MAY_FAIL void set_kernel(cudaGraphNode_t node, void (*kernel)(Parameters...),
                                          const launch_config& config,
                                          detail::checked_if_integer<Parameters>... arguments) {
    const detail::prepared_call<sizeof...(Parameters)> call(reinterpret_cast<const void*>(kernel), nullptr, config,
                                                            detail::named<decltype(arguments)>{nullptr, arguments}...);
    require_own(node, call.request.where);
    detail::raise_if_failed(detail::set_kernel_node(owner_.get(), node, call));
    record_update(node, call);
  }

  /// Gives a copy's node new ends and a new size. Each end must stay in the same kind of memory, on the same device.
  CUGUARD_DETAIL_MAY_FAIL void set_copy(cudaGraphNode_t node, void* to, const void* from, std::size_t bytes,
                                        source_location where = source_location::current()) {
    require_own(node, where);
    detail::check(cudaGraphExecMemcpyNodeSetParams1D(owner_.get(), node, to, from, bytes, cudaMemcpyDefault),
                  "cudaGraphExecMemcpyNodeSetParams1D", where);
  }

  /// cuguard cannot see what is done with the handle, so the graph's launches stay suspects from then on.
  cudaGraphExec_t get() const noexcept {
    if (latest_) launches().expose_handle();
    return owner_.get();
  }
  operator cudaGraphExec_t() const& noexcept { return get(); }
  operator cudaGraphExec_t() const&& = delete;  // the handle would outlive the graph_exec

 private:
  detail::recorded_graph& launches() const noexcept { return edited_ ? *edited_ : latest_->launches; }

  CUGUARD_DETAIL_LOCAL detail::failure* apply(const graph& newer, source_location where) noexcept {
    if (detail::failure* const found = detail::update_graph(owner_.get(), newer.state_.get(), where)) return found;
    latest_ = newer.state_;
    edited_.reset();
    return nullptr;
  }

  // CUDA does not check that a node is alive, and names no reason for one of another graph.
  CUGUARD_DETAIL_MAY_FAIL void require_own(cudaGraphNode_t node, source_location where) {
    if (!nodes_.contains(source_ ? source_->handle.get() : nullptr, node))
      detail::raise_failure(detail::foreign_node(where));
  }

  // Other graph_execs may share the graph's entries, so this one changes copies of them.
  CUGUARD_DETAIL_LOCAL void record_update(cudaGraphNode_t node, const detail::launch_call& call) {
    if (!edited_) {
      edited_ = std::make_unique<detail::recorded_graph>();
      detail::copy_launches(*edited_, latest_->launches);
    }
    detail::record_node_update(*edited_, source_->launches, node, call);
  }

  std::shared_ptr<detail::graph_state> source_;
  std::shared_ptr<detail::graph_state> latest_;  // the one that update() took last
  std::unique_ptr<detail::recorded_graph> edited_;
  detail::node_set nodes_;
  detail::owner<detail::graph_exec_resource> owner_;
};

CUGUARD_DETAIL_END
