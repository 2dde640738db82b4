// Reads the fault that a guard recorded, and writes its report.
#pragma once

#include "token_check.ipp"
#include "violation_report.ipp"

CUGUARD_DETAIL_COLD_BEGIN

inline bool holds_fault(const guard_memory* memory) noexcept {
  return __atomic_load_n(&memory->faults.stopped.state, __ATOMIC_ACQUIRE) == written;
}

inline bool holds_unreported_fault(const guard_memory* memory) noexcept {
  return holds_fault(memory) && !__atomic_load_n(&memory->reported, __ATOMIC_RELAXED);
}

inline void add_position(report& out, const char* name, uint3 at) noexcept {
  out.current_line().add(", %s (%u,%u,%u)", name, at.x, at.y, at.z);
  out.fact(name, "%u,%u,%u", at.x, at.y, at.z);
}

inline void describe_launch_site(report& out, const launch_site& site, const fault_record& fault, int device) noexcept {
  out.place("launched", site.where);
  add_shape(out, "grid", fault.grid_shape);
  add_shape(out, "block", fault.block_shape);
  out.current_line().add(", device %d (confirmed)", device);
  out.fact("launch_file", "%s", site.where.file);
  out.fact("launch_line", "%d", site.where.line);
}

// The name of the buffer whose view failed, or an empty string. A view keeps that name whichever launch it fails in.
inline const char* buffer_of(const guard_memory& memory, const fault_record& fault) noexcept {
  return memory.names[memory.sites[fault.site % launch_site_count].name].text;
}

// Describes one of `memory`'s fault records: the kernel, the violation, the source line, the thread and, where it is
// known, the launch. A record that stopped its kernel is marked as reported.
inline void describe_guard_fault(report& out, guard_memory& memory, const fault_record& fault) noexcept {
  const bool has_stopped = &fault == &memory.faults.stopped;
  if (has_stopped) __atomic_store_n(&memory.reported, 1u, __ATOMIC_RELAXED);
  const launch_site& site = memory.sites[fault.site % launch_site_count];
  const bool has_site = memory.name_kernel && site.state == written && (site.kernel || site.label);
  text kernel, site_kernel;
  if (has_site)
    site.kernel ? add_name_from(memory.name_kernel, site.kernel, site_kernel)
                : add_name_before_chevrons(site.label, site_kernel);
  const site_verdict verdict = judge_site(has_site ? &site : nullptr, site_kernel, fault, has_stopped, kernel);
  const bool site_is_known = verdict == site_verdict::confirmed;
  if (site_is_known) kernel.add("%s", site_kernel.c_str());
  if (kernel.empty()) {
    out.line("%s in device function %s", fault.found.type.headline(), fault.function);
  } else {
    out.line("%s in kernel %s", fault.found.type.headline(), kernel.c_str());
    out.fact("kernel", "%s", kernel.c_str());
  }
  describe_violation(out, fault.found, fault.message);
  if (site_is_known && site.kernel && site.label) {
    out.current_line().add(", in parameter %s", site.label);
    out.fact("parameter", "%s", site.label);
  }
  add_guarded_buffer(out, buffer_of(memory, fault));
  if (fault.line != 0) {
    out.place("at", {fault.file, fault.line});
    out.fact("function", "%s", fault.function);
    out.fact("file", "%s", fault.file);
    out.fact("line", "%d", fault.line);
  } else {
    out.line("at        an unknown line");
  }
  add_position(out, "block", fault.block);
  add_position(out, "thread", fault.thread);
  if (site_is_known) describe_launch_site(out, site, fault, memory.device);
  if (verdict == site_verdict::unproven) {
    out.place("passed", site.where);
    out.current_line().add(", to %s%s, which may have stored the view for a later launch",
                           site_kernel.empty() ? "a kernel" : "kernel ", site_kernel.c_str());
  }
  if (has_stopped) describe_launches(out, site_is_known ? &site : nullptr);
}

// Describes the fault of a guard that stopped its kernel, in any module, or returns false if there is none. If there
// are several, it prefers one that has not been reported.
inline bool describe_stopped_kernel(report& out) noexcept {
  guard_memory* found = nullptr;
  const auto& record = *record_of(find_record());
  for (guard_memory* memory = __atomic_load_n(&record.guards, __ATOMIC_ACQUIRE); memory; memory = memory->next) {
    if (found ? holds_unreported_fault(memory) : holds_fault(memory)) found = memory;
  }
  if (found) describe_guard_fault(out, *found, found->faults.stopped);
  return found != nullptr;
}

// The callback record_reader::describe_fault.
inline bool describe_fault(failure_head& asked, report_sink sink) noexcept {
  report out(asked);
  const bool is_from_guard = describe_stopped_kernel(out);
  if (!is_from_guard) {
    out.line("%s", unexplained_fault);
    describe_launches(out, nullptr);
  }
  send_report(out, asked, sink);
  return is_from_guard;
}

CUGUARD_DETAIL_COLD_END
