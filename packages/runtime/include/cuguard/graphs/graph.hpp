#pragma once

#include <memory>

#include "../detail/graphs/recorded_graph.hpp"

CUGUARD_DETAIL_BEGIN

/// Owns a cudaGraph_t, usually one from capture::end(). To run it, make a graph_exec from it. Move-only; a
/// default-constructed or moved-from graph holds null.
class graph {
 public:
  graph() noexcept = default;
  graph(graph&&) noexcept = default;
  graph& operator=(graph&&) noexcept = default;

  /// Takes ownership of a graph that was created elsewhere, as by cudaGraphCreate.
  explicit graph(cudaGraph_t handle, source_location where = source_location::current())
      : state_(std::make_shared<detail::graph_state>()) {
    state_->handle = {handle, where};
  }

  /// The raw handle, which this object still owns. cuguard cannot see replays that are made through it, so from this
  /// call on, fault reports list the graph's launches as possible causes.
  cudaGraph_t get() const noexcept {
    if (!state_) return nullptr;
    state_->launches.expose_handle();
    return state_->handle.get();
  }
  operator cudaGraph_t() const& noexcept { return get(); }
  operator cudaGraph_t() const&& = delete;  // the handle would outlive the graph

 private:
  friend class capture;
  friend class graph_exec;

  cudaGraph_t handle() const noexcept { return state_ ? state_->handle.get() : nullptr; }

  std::shared_ptr<detail::graph_state> state_;
};

CUGUARD_DETAIL_END
