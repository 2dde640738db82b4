// Keeps a graph's list of captured launches, which holds their slots in the launch record while the graph lives.
#pragma once

#include <cstdlib>
#include <cuguard/detail/graphs/recorded_graph.hpp>

#include "../record/recording.ipp"
#include "../reporting/module.ipp"

CUGUARD_DETAIL_SOURCE_BEGIN

inline recorded_graph::recorded_graph() noexcept : graph_launches{joined_record(), 0, 0, nullptr, 0, false} {
  if (record) serial = __atomic_add_fetch(&record->graph_count, 1, __ATOMIC_RELAXED);
}

inline recorded_graph::~recorded_graph() {
  for (const recorded_node* each = nodes; each != nodes + count; ++each) {
    if (!each->slot) continue;
    __atomic_sub_fetch(&record->held_count, 1, __ATOMIC_RELAXED);
    release_slot(*record, *each->slot);
  }
  std::free(nodes);
}

inline void recorded_graph::expose_handle() noexcept {
  if (__atomic_exchange_n(&is_handle_exposed, true, __ATOMIC_RELAXED)) return;
  for (const recorded_node* each = nodes; each != nodes + count; ++each) {
    if (!each->slot) continue;
    const slot_lock lock(*each->slot);
    each->slot->entry.is_handle_exposed = true;
  }
}

// Makes room in the list for one more node. Returns false if there is no memory.
inline bool reserve_node(graph_launches& graph) noexcept {
  if (graph.count < graph.capacity) return true;
  const unsigned capacity = 2 * graph.capacity + 16;
  void* const larger = std::realloc(graph.nodes, capacity * sizeof(recorded_node));
  if (!larger) return false;
  graph.nodes = static_cast<recorded_node*>(larger);
  graph.capacity = capacity;
  return true;
}

// Adds a node, and takes over its held slot, which may be null. Graphs may hold at most three quarters of the ring, so
// that new launches find room quickly. Beyond that, the slot is released and the node is listed without one.
inline void add_node(graph_launches& graph, launch_slot* slot, cudaGraphNode_t node) noexcept {
  const bool is_listed = reserve_node(graph);
  const bool is_held =
      is_listed && slot && __atomic_load_n(&graph.record->held_count, __ATOMIC_RELAXED) < captured_capacity / 4 * 3;
  if (is_listed) graph.nodes[graph.count++] = {node, is_held ? slot : nullptr};
  if (!slot) return;
  {
    const slot_lock lock(*slot);
    slot->entry.graph = graph.serial;
    slot->entry.position = graph.count;
  }
  if (is_held) __atomic_add_fetch(&graph.record->held_count, 1, __ATOMIC_RELAXED);
  if (!is_held) release_slot(*graph.record, *slot);
}

// Adds a node with a new slot, which holds a copy of the entry in `original`. That may be null, or in either ring.
inline void add_copy_of_node(graph_launches& graph, launch_slot* original, cudaGraphNode_t node) noexcept {
  launch_slot* const slot = original ? take_captured_slot(*graph.record) : nullptr;
  if (slot) {
    const unsigned long long number = slot->entry.number;
    const slot_lock lock(*original);
    slot->entry = original->entry;
    slot->entry.number = number;
    __atomic_store_n(&slot->is_busy, false, __ATOMIC_RELEASE);
  }
  add_node(graph, slot, node);
}

CUGUARD_DETAIL_SOURCE_END
