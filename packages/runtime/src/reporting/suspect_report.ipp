// Describes the launches that may have failed, in a report's message and in facts named "suspect.N.NAME".
#pragma once

#include <cstring>
#include <cuguard/detail/record/launch_in_progress.hpp>

#include "../record/kernel_name.ipp"
#include "../record/suspects.ipp"
#include "arguments.ipp"

CUGUARD_DETAIL_COLD_BEGIN

// "scale<float><<<4, 256>>>(x)" gives "scale<float>". Adds nothing if the text has no chevrons.
inline void add_name_before_chevrons(const char* launch, text& name) noexcept {
  const char* end = std::strstr(launch, "<<<");
  if (!end) return;
  while (end > launch && end[-1] == ' ') --end;
  name.add("%.*s", static_cast<int>(end - launch), launch);
}

inline void add_shape(report& out, const char* name, uint3 shape) noexcept {
  out.current_line().add(shape.z != 1   ? ", %s %ux%ux%u"
                         : shape.y != 1 ? ", %s %ux%u"
                                        : ", %s %u",
                         name, shape.x, shape.y, shape.z);
}

// Returns the callbacks of the module that made a launch. Returns null if that module has been unloaded, in which case
// the entry's kernel and strings must not be used.
inline const record_reader* reader_of(const launch_record& record, const launch_entry& entry) noexcept {
  const unsigned index = entry.module % module_capacity;
  if (__atomic_load_n(&record.module_serials[index], __ATOMIC_ACQUIRE) != entry.module) return nullptr;
  return __atomic_load_n(&record.module_readers[index], __ATOMIC_ACQUIRE);
}

inline void add_name_of(const launch_record& record, const launch_entry& entry, text& name) noexcept {
  const record_reader* const reader = reader_of(record, entry);
  if (!reader) return;
  if (entry.kind == launch_kind::chevrons) add_name_before_chevrons(entry.label, name);
  if (entry.kernel) add_name_from(reader->name_kernel, entry.kernel, name);
  if (name.empty() && entry.kernel && entry.label) name.add("%s", entry.label);
}

// Starts a launch's line in a report, with its source location and its name.
inline void describe_entry(report& out, const char* label, const launch_record& record,
                           const launch_entry& entry) noexcept {
  if (reader_of(record, entry)) {
    out.place(label, entry.where);
  } else {
    out.line("%-9s in a library that was unloaded", label);
  }
  text name;
  add_name_of(record, entry, name);
  if (entry.kind == launch_kind::replay) {
    out.current_line().add(", a graph");
  } else if (entry.kind == launch_kind::scope) {
    out.current_line().add(", work in a launch_scope");
  } else {
    out.current_line().add(name.empty() ? ", a kernel%s" : ", kernel %s", name.c_str());
  }
}

// Appends a group's arguments, as a range where they vary. `has_strings` says whether their names can still be read.
inline void add_arguments(const suspect& group, bool has_strings, text& all) noexcept {
  for (unsigned i = 0; i < group.lowest.argument_count && i < argument_capacity; ++i) {
    const argument& lowest = group.lowest.arguments[i];
    all.add("%s", i > 0 ? ", " : "");
    if (has_strings && lowest.name) all.add("%s = ", lowest.name);
    if (lowest.form == argument::nothing) all.add("?");
    add_value(lowest, all);
    if (is_less(lowest, group.highest[i])) add_value(group.highest[i], all.add(" to "));
  }
  if (group.lowest.argument_count > argument_capacity)
    all.add(", and %u more", group.lowest.argument_count - argument_capacity);
}

// Adds the lines below a suspect's first: launch numbers, stream, thread, arguments and unreachable pointers.
inline void describe_details(report& out, const launch_record& record, const suspect& group) noexcept {
  const launch_entry& entry = group.lowest;
  out.line("          ");
  if (group.count > 1) out.current_line().add("%u launches", group.count);
  if (group.is_captured && group.replay < 0) {
    out.current_line().add("%sin a graph whose replays are not recorded", group.count > 1 ? " " : "");
  } else {
    out.current_line().add(group.count > 1 ? " from number %llu to %llu" : "launch number %llu", group.first,
                           group.last);
    if (group.is_captured) out.current_line().add(" of the graph%s", entry.is_updated ? ", as last updated" : "");
  }
  if (!group.is_captured) {
    if (entry.stream == cudaStreamLegacy || entry.stream == cudaStreamPerThread) {
      out.current_line().add(", default stream");
    } else if (entry.stream) {
      out.current_line().add(", stream %p", static_cast<void*>(entry.stream));
    }
    out.current_line().add(", thread %d", entry.thread);
  }
  const bool has_strings = reader_of(record, entry);
  text arguments;
  add_arguments(group, has_strings, arguments);
  if (!arguments.empty()) out.current_line().add(", with %s", arguments.c_str());

  for (unsigned i = 0; i < entry.argument_count && i < argument_capacity; ++i) {
    if (entry.accesses[i] == reachable) continue;
    const char* const name = has_strings ? entry.arguments[i].name : nullptr;
    out.line("          argument %u%s%s ", i + 1, name ? ", " : "", name ? text().add("%s,", name).c_str() : "");
    if (entry.accesses[i] == unknown_memory) {
      out.current_line().add("is a host pointer or a freed one");
    } else {
      out.current_line().add("points to memory of device %d", entry.accesses[i] - on_device_0);
    }
    out.current_line().add(", which device %d cannot reach", entry.device);
  }
}

inline constexpr const char* state_names[] = {"finished", "queued", "candidate", "running", "confirmed"};

inline void add_suspect_facts(report& out, const suspect_list& list, const suspect& group, int index) noexcept {
  const launch_entry& entry = group.lowest;
  const launch_entry& launch = group.replay >= 0 ? list.items[group.replay].lowest : entry;
  const bool has_strings = reader_of(list.record, entry);
  text name, arguments, unreachable;
  add_name_of(list.record, entry, name);
  for (unsigned i = 0; i < entry.argument_count && i < argument_capacity; ++i) {
    if (entry.accesses[i] != reachable) unreachable.add(unreachable.empty() ? "%u" : ",%u", i + 1);
  }
  add_arguments(group, has_strings, arguments);
  const auto key = [index](text&& into, const char* part) { return into.add("suspect.%d.%s", index, part).c_str(); };
  out.fact(key({}, "label"), "%s", state_names[static_cast<int>(group.state)]);
  out.fact(key({}, "count"), "%u", group.count);
  out.fact(key({}, "device"), "%d", launch.device);
  if (!name.empty()) out.fact(key({}, "kernel"), "%s", name.c_str());
  if (!arguments.empty()) out.fact(key({}, "arguments"), "%s", arguments.c_str());
  if (!unreachable.empty()) out.fact(key({}, "unreachable_arguments"), "%s", unreachable.c_str());
  if (has_strings) out.fact(key({}, "file"), "%s", entry.where.file);
  if (has_strings) out.fact(key({}, "line"), "%d", entry.where.line);
  if (group.is_captured && group.replay < 0) return;
  if (launch.stream) out.fact(key({}, "stream"), "%p", static_cast<void*>(launch.stream));
  out.fact(key({}, "thread"), "%d", launch.thread);
}

inline void describe_suspect(report& out, const launch_record& record, const suspect& group) noexcept {
  const launch_entry& entry = group.lowest;
  describe_entry(out, !group.is_captured ? "launched" : entry.is_updated ? "updated" : "captured", record, entry);
  if (entry.grid.x != 0 && !group.shape_varies) {
    add_shape(out, "grid", entry.grid);
    add_shape(out, "block", entry.block);
  }
  if (group.replay < 0 && entry.device != unknown_device) out.current_line().add(", device %d", entry.device);
  out.current_line().add(" (%s)", state_names[static_cast<int>(group.state)]);
  describe_details(out, record, group);
}

// Lists the suspects, each replay with its nodes, and returns their number. If `stream_id` is not 0, launches on other
// streams are left out unless they are known to be running.
inline int describe_suspects(report& out, const suspect_list& list, unsigned long long stream_id) noexcept {
  constexpr int most_shown = 32;  // the facts have them all
  int listed = 0, left_out = 0, place = 0;
  for (int i = 0; i < list.size; ++i) {
    const suspect& launch = list.items[i];
    const bool is_elsewhere = stream_id && launch.lowest.stream_id && launch.lowest.stream_id != stream_id;
    if (launch.replay >= 0 || (is_elsewhere && launch.state < launch_state::running)) continue;
    for (int member = i; member < list.size; ++member) {
      const suspect& group = list.items[member];
      if (member != i && group.replay != i) continue;
      if (group.is_enclosing && group.lowest.kind != launch_kind::replay) continue;
      if (!group.is_enclosing) add_suspect_facts(out, list, group, listed++);
      // The message shows the latest suspects, every replay, and every launch that is known to be running.
      const bool is_shown = list.size - ++place < most_shown || group.state >= launch_state::running ||
                            group.lowest.kind == launch_kind::replay;
      if (is_shown) describe_suspect(out, list.record, group);
      left_out += !is_shown;
    }
  }
  out.fact("suspects", "%d", listed);
  if (left_out > 0)
    out.line("%d earlier suspects are left out here. The error's facts and CUGUARD_REPORT have them.", left_out);
  if (list.has_overflowed) {
    out.line("The record overflowed: some launches that may be unfinished are no longer in it.");
    out.fact("overflowed", "true");
  }
  return listed;
}

inline bool is_from_site(const launch_entry& entry, const launch_site& site) noexcept {
  return entry.kernel == site.kernel && entry.where.line == site.where.line && entry.where.file == site.where.file;
}

// Describes the launches behind a fault. With the site that a guard `confirmed`, it adds the details of that one
// launch, if it can be identified. Otherwise it lists the suspects or, failing those, the launches on either side of
// the fault.
inline void describe_launches(report& out, const launch_site* confirmed) noexcept {
  suspect_list list(*record_of(find_record()));
  if (confirmed) {
    // A guard knows the place of its launch. Marks can say which of the launches from there it was.
    suspect* only = nullptr;
    int possible = 0;
    for (suspect* group = list.items; group != list.items + list.size; ++group) {
      if (!is_from_site(group->lowest, *confirmed)) continue;
      only = group;
      ++possible;
    }
    if (possible != 1 || only->state < launch_state::running) return;
    only->state = launch_state::confirmed;
    describe_details(out, list.record, *only);
    add_suspect_facts(out, list, *only, 0);
    return out.fact("suspects", "1");
  }

  if (describe_suspects(out, list, 0) > 0) {
    if (!list.has_marks && out.kind == error_kind::device_fault) {
      out.line("The cause is one of these, or work that cuguard did not record. CUGUARD_TRACE=marks narrows it down.");
    }
  } else if (!list.has_overflowed && (list.previous.number != 0 || list.next.number != 0)) {
    if (list.previous.number != 0) describe_entry(out, "after", list.record, list.previous);
    if (list.previous.number != 0) out.current_line().add(" (finished)");
    if (list.next.number != 0) describe_entry(out, "before", list.record, list.next);
    if (list.next.number != 0) out.current_line().add(" (queued)");
    out.line("No recorded launch was running, so the cause is work that cuguard did not record.");
  }
}

CUGUARD_DETAIL_COLD_END
