// Keeps the list of open captures, and assigns each captured launch to the graph that cuguard::capture is building.
#pragma once

#include <cstdio>
#include <cuguard/detail/graphs/open_capture.hpp>
#include <vector>

#include "recorded_graph.ipp"

CUGUARD_DETAIL_COLD_BEGIN

// Adds a capture to the record's list of open captures. The caller holds `capture_lock`.
inline void add_capture(launch_record& record, open_capture& capture) noexcept {
  capture.next = record.open_captures;
  record.open_captures = &capture;
  __atomic_add_fetch(&record.open_capture_count, 1, __ATOMIC_RELAXED);
}

// Gives access to the record's list of open captures, and holds `capture_lock` during its life.
class capture_list {
 public:
  explicit capture_list(launch_record& record) noexcept : record_(record) { record_.capture_lock.lock(); }
  capture_list(const capture_list&) = delete;
  ~capture_list() { record_.capture_lock.unlock(); }

  open_capture* first() const noexcept { return record_.open_captures; }

  open_capture* of_this_thread() const noexcept {
    open_capture* capture = first();
    while (capture && (capture->thread != thread_id() || !capture->stream)) capture = capture->next;
    return capture;
  }

  void remove(const open_capture& capture) noexcept {
    open_capture** link = &record_.open_captures;
    while (*link != &capture) link = &(*link)->next;
    *link = capture.next;
    __atomic_sub_fetch(&record_.open_capture_count, 1, __ATOMIC_RELAXED);
  }

 private:
  launch_record& record_;
};

inline cudaGraphNode_t last_captured_node(cudaStream_t stream) noexcept {
  const capture_position at = position_in_capture(stream);
  return at.count > 0 ? at.nodes[0] : nullptr;
}

// Warns, once for each source line, that a capturing thread launched on a stream outside its capture.
inline void warn_of_missed_graph(const launch_record& record, const launch_entry& entry,
                                 const open_capture& capture) noexcept {
  static std::vector<source_location> warned;  // guarded by capture_lock
  for (const source_location& each : warned) {
    if (each.file == entry.where.file && each.line == entry.where.line) return;
  }
  warned.push_back(entry.where);
  report out(error_kind::invalid_capture, look_up(cudaSuccess), entry.where);
  out.line("warning: a launch is not in the graph that its thread is capturing");
  describe_entry(out, "launched", record, entry);
  out.place("capture", capture.where);
  out.line(
      "It went to another stream, so it runs once, now. Launch it on the captured stream, or join its stream with an "
      "event.");
  std::fprintf(stderr, "%s\n", out.message());
}

// The callback capture_hooks::before_launch. CUGUARD_LAUNCH does not know its stream, so after_launch tells whether
// such a launch was captured by whether this thread's capture has gained a node.
inline cudaGraphNode_t before_launch(launch_record& record, launch_slot& slot) noexcept {
  if (slot.entry.stream) return nullptr;
  const capture_list captures(record);
  const open_capture* const own = captures.of_this_thread();
  return own ? last_captured_node(own->stream) : nullptr;
}

// Hands a captured launch's slot to its graph. Returns false if cuguard did not start that capture.
inline bool add_to_its_graph(launch_record& record, launch_slot& slot) noexcept {
  const capture_position at = position_in_capture(slot.entry.stream);
  const cudaGraphNode_t node = at.count > 0 && slot.entry.kind != launch_kind::scope ? at.nodes[0] : nullptr;
  const capture_list captures(record);
  for (open_capture* capture = captures.first(); capture; capture = capture->next) {
    if (!capture->stream || capture->id != at.id) continue;
    add_node(*capture->launches, &slot, node);
    return true;
  }
  return false;
}

// The callback capture_hooks::after_launch.
inline bool after_launch(launch_record& record, launch_slot& slot, bool is_captured,
                         cudaGraphNode_t node_before) noexcept {
  if (!__atomic_load_n(&record.open_capture_count, __ATOMIC_RELAXED)) return false;
  if (is_captured) return add_to_its_graph(record, slot);

  launch_entry& entry = slot.entry;
  const capture_list captures(record);
  open_capture* const own = captures.of_this_thread();
  if (!own) return false;
  if (entry.stream) {
    const bool is_launch = entry.kind == launch_kind::kernel || entry.kind == launch_kind::chevrons;
    if (is_launch && module_recorder.trace != trace_mode::off) warn_of_missed_graph(record, entry, *own);
    return false;
  }
  // If the capture gained no node, the launch either ran or went to another stream that has joined the capture. It is
  // then recorded both ways: as a launch that ran, and as a node of the graph.
  const cudaGraphNode_t node = last_captured_node(own->stream);
  add_copy_of_node(*own->launches, &slot, node != node_before ? node : nullptr);
  const slot_lock lock(slot);
  if (node != node_before) entry.number = 0;
  return false;
}

CUGUARD_DETAIL_COLD_END
