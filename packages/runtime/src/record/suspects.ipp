// Reads the launch record after a failure, and gathers the launches that are not known to have finished.
#pragma once

#include <cstdlib>
#include <cstring>

#include "launch_record.ipp"

CUGUARD_DETAIL_COLD_BEGIN

// A group of launches that share a source line, a stream, a thread and a state.
struct suspect {
  launch_entry lowest;  // the first launch of the group, but with the lowest value of each argument
  argument highest[argument_capacity];
  unsigned long long first;  // numbers of launches, or positions in a graph
  unsigned long long last;
  unsigned count;
  int replay;  // for a captured launch, the index of the suspect that replayed it, or -1
  launch_state state;
  bool is_captured;
  bool shape_varies;
  bool is_enclosing;  // a launch inside this one is known to be running, and is the suspect instead
};

inline bool same_site(const launch_entry& left, const launch_entry& right) noexcept {
  return left.kernel == right.kernel && left.label == right.label && left.where.line == right.where.line &&
         left.where.file == right.where.file;
}

inline bool is_less(const argument& left, const argument& right) noexcept {
  if (left.form == argument::real) return left.number < right.number;
  if (left.form == argument::shape) return std::memcmp(&left.axes, &right.axes, sizeof left.axes) < 0;
  const unsigned long long sign = left.form == argument::signed_number ? 1ull << 63 : 0;
  return (left.bits ^ sign) < (right.bits ^ sign);
}

// A snapshot of the launch record, grouped into suspects.
class suspect_list {
 public:
  // Launches that are less suspect than `least` are left out.
  explicit suspect_list(launch_record& read, launch_state least = launch_state::candidate) noexcept : record(read) {
    launch_entry entry;
    const unsigned long long oldest = used(record.launches) + 1;
    for (unsigned step = 0; step < launch_capacity; ++step) {
      const unsigned index = static_cast<unsigned>((oldest + step) % launch_capacity);
      if (index >= oldest) continue;  // never written, and reading it would take memory
      const unsigned long long queued_at = copy(index, entry);
      const launch_state state = state_of(record, entry, queued_at);
      if (entry.number == 0 || entry.kind == launch_kind::copy) continue;
      if (state == launch_state::queued && (next.number == 0 || entry.number < next.number)) next = entry;
      if (state == launch_state::finished && entry.number > previous.number) previous = entry;
      has_marks |= entry.mark != 0;
      if (state >= least) add(entry, state, false, -1);
    }
    add_captured(least == launch_state::finished);
    mark_enclosing();
    find_overflow();
  }

  suspect_list(const suspect_list&) = delete;
  ~suspect_list() { std::free(items); }

  // Whether launches, finished or not, have been overwritten by later ones.
  bool has_wrapped() const noexcept { return used(record.launches) >= launch_capacity; }

  launch_record& record;
  suspect* items = nullptr;
  int size = 0;
  bool has_marks = false;
  bool has_overflowed = false;
  launch_entry previous{};  // the latest launch that is known to have finished
  launch_entry next{};      // the earliest launch that is known not to have started

 private:
  static unsigned long long used(const ring_cursor& ring) noexcept {
    return __atomic_load_n(&ring.count, __ATOMIC_RELAXED) + __atomic_load_n(&ring.skipped, __ATOMIC_RELAXED);
  }

  // Copies a slot's entry under its lock, and returns the slot's `queued_at`.
  unsigned long long copy(unsigned index, launch_entry& entry) const noexcept {
    const slot_lock lock(record.slots[index]);
    entry = record.slots[index].entry;
    return __atomic_load_n(&record.slots[index].queued_at, __ATOMIC_ACQUIRE);
  }

  // Adds a launch to its group, or starts a new group.
  void add(const launch_entry& entry, launch_state state, bool is_captured, int replay) noexcept {
    const unsigned long long place = is_captured ? entry.position : entry.number;
    suspect* group = nullptr;
    // A running or confirmed launch always gets a group of its own.
    for (int i = state < launch_state::running ? size - 1 : -1; i >= 0 && !group; --i) {
      const launch_entry& other = items[i].lowest;
      const bool same_place = is_captured ? items[i].replay == replay
                                          : other.stream_id == entry.stream_id && other.thread == entry.thread &&
                                                other.graph == entry.graph;
      if (same_place && same_site(other, entry) && items[i].is_captured == is_captured && items[i].state == state &&
          other.context.id == entry.context.id) {
        group = items + i;
      }
    }
    if (!group) {
      void* const larger =
          size % 64 == 0 ? std::realloc(items, static_cast<std::size_t>(size + 64) * sizeof(suspect)) : items;
      has_overflowed |= !larger;
      if (!larger) return;
      items = static_cast<suspect*>(larger);
      group = items + size++;
      *group = {entry, {}, place, place, 0, replay, state, is_captured, false, false};
      std::memcpy(group->highest, entry.arguments, sizeof entry.arguments);
    }
    ++group->count;
    if (place < group->first) group->first = place;
    if (place > group->last) group->last = place;
    launch_entry& lowest = group->lowest;
    group->shape_varies |= std::memcmp(&lowest.grid, &entry.grid, sizeof(uint3)) ||
                           std::memcmp(&lowest.block, &entry.block, sizeof(uint3));
    for (unsigned i = 0; i < entry.argument_count && i < argument_capacity; ++i) {
      if (is_less(entry.arguments[i], lowest.arguments[i])) lowest.arguments[i] = entry.arguments[i];
      if (is_less(group->highest[i], entry.arguments[i])) group->highest[i] = entry.arguments[i];
      if (entry.accesses[i]) lowest.accesses[i] = entry.accesses[i];
    }
  }

  // Adds the captured launches that an unfinished or unrecorded replay may be running, or with `all` every one.
  void add_captured(bool all) noexcept {
    const int launches = size;
    launch_entry entry;
    for (unsigned index = 0; index < captured_capacity && index <= used(record.captured); ++index) {
      copy(launch_capacity + index, entry);
      if (entry.number == 0) continue;
      has_marks |= entry.mark != 0;
      if (all) {
        add(entry, launch_state::finished, true, -1);
        continue;
      }
      // Replays of one graph share its marks. While several may be running, the marks say nothing about any of them.
      int replays = 0;
      for (int i = 0; i < launches; ++i) replays += is_replay_of(items[i], entry);
      const launch_state state = replays > 1 ? launch_state::candidate : state_by_marks(record, entry);
      if (state < launch_state::candidate) continue;
      for (int i = 0; i < launches; ++i) {
        if (is_replay_of(items[i], entry)) add(entry, state, true, i);
      }
      if (replays == 0 && (entry.graph == 0 || entry.is_handle_exposed)) add(entry, state, true, -1);
    }
  }

  static bool is_replay_of(const suspect& launch, const launch_entry& captured) noexcept {
    return captured.graph != 0 && launch.lowest.graph == captured.graph && launch.state > launch_state::queued;
  }

  // Sets `is_enclosing` on each replay, scope or chevron launch that contains a running launch.
  void mark_enclosing() noexcept {
    for (const suspect* inner = items; inner != items + size; ++inner) {
      if (inner->state < launch_state::running) continue;
      if (inner->replay >= 0) items[inner->replay].is_enclosing = true;
      for (suspect* outer = items; outer != items + size; ++outer) {
        const bool can_hold = outer->lowest.kind == launch_kind::scope || outer->lowest.kind == launch_kind::chevrons;
        outer->is_enclosing |=
            can_hold && outer->state == launch_state::running && outer->is_captured == inner->is_captured &&
            outer->replay == inner->replay && outer->lowest.stream == inner->lowest.stream &&
            outer->lowest.thread == inner->lowest.thread && outer->lowest.number < inner->lowest.number;
      }
    }
  }

  // Sets `has_overflowed` if a launch that may be unfinished is missing from the record.
  void find_overflow() noexcept {
    for (const stream_history& each : record.streams) {
      const unsigned long long overwritten = __atomic_load_n(&each.overwritten, __ATOMIC_RELAXED);
      has_overflowed |=
          overwritten && !context_has_passed(record, __atomic_load_n(&each.overwritten_context, __ATOMIC_RELAXED),
                                             overwritten & time_mask);
    }
    for (const context_history& each : record.contexts) {
      const unsigned long long overwritten = __atomic_load_n(&each.overwritten, __ATOMIC_RELAXED);
      has_overflowed |= overwritten && !covers(__atomic_load_n(&each.waited, __ATOMIC_RELAXED), overwritten);
    }
    has_overflowed |= __atomic_load_n(&record.has_overwritten_untracked, __ATOMIC_RELAXED);
    for (int i = 0; i < size; ++i) {
      if (items[i].lowest.kind != launch_kind::replay || items[i].lowest.mark) continue;
      unsigned found = 0;
      for (int node = 0; node < size; ++node) found += items[node].replay == i ? items[node].count : 0;
      has_overflowed |= found < items[i].lowest.position;
    }
  }
};

CUGUARD_DETAIL_COLD_END
