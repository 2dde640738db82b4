// Reads what a guard recorded, and puts it into words.
#pragma once

#include "../os/checks.hpp"
#include "guard_memory.hpp"
#include "token_check.hpp"
#include "violation_report.hpp"

CUGUARD_DETAIL_BEGIN
namespace detail {

// The guard memory of this executable or shared library, once it has any.
CUGUARD_DETAIL_LOCAL guard_memory* own_guard_memory = nullptr;

CUGUARD_DETAIL_COLD bool holds_fault(const void* memory) noexcept {
  return __atomic_load_n(&static_cast<const guard_memory*>(memory)->faults.stopped.state, __ATOMIC_ACQUIRE) == written;
}

CUGUARD_DETAIL_COLD void add_position(report& out, const char* name, uint3 at) noexcept {
  out.rest().add(", %s (%u,%u,%u)", name, at.x, at.y, at.z);
  out.fact(name, "%u,%u,%u", at.x, at.y, at.z);
}

CUGUARD_DETAIL_COLD void describe_launch_site(report& out, const launch_site& site, const fault_record& fault,
                                              int device) noexcept {
  out.place("launched", site.where);
  add_shape(out, "grid", fault.grid_shape);
  add_shape(out, "block", fault.block_shape);
  if (device != unknown_device) out.rest().add(", device %d", device);
  out.rest().add(" (confirmed)");
  out.fact("launch_file", "%s", site.where.file);
  out.fact("launch_line", "%d", site.where.line);
}

CUGUARD_DETAIL_COLD void describe_guard_fault(report& out, guard_memory& memory, const fault_record& fault) noexcept {
  const bool has_stopped = &fault == &memory.faults.stopped;
  if (has_stopped) __atomic_store_n(&memory.reported, 1u, __ATOMIC_RELAXED);
  const launch_site& site = memory.sites[fault.site % launch_site_count];
  const bool has_site = memory.name_kernel && site.state == written;
  const bool has_record = find_record() != nullptr;
  text kernel;
  const int device = has_record ? find_launch(has_site ? &site : nullptr, fault, has_stopped, kernel) : unknown_device;
  const bool site_is_known = has_site && device != not_that_launch;

  if (site_is_known && site.kernel) memory.name_kernel(site.kernel, kernel);
  if (site_is_known && !site.kernel) add_name_before_chevrons(site.label, kernel);
  if (kernel.empty()) {
    out.line("%s in device function %s", headline_of(fault.found.type), fault.function);
  } else {
    out.line("%s in kernel %s", headline_of(fault.found.type), kernel.c_str());
    out.fact("kernel", "%s", kernel.c_str());
  }
  describe_violation(out, fault.found, fault.message);
  if (site_is_known && site.kernel && site.label) {
    out.rest().add(", in parameter %s", site.label);
    out.fact("parameter", "%s", site.label);
  }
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
  if (site_is_known) describe_launch_site(out, site, fault, device);
  if (has_record && has_stopped) describe_launches(out, site_is_known ? &site : nullptr);
}

// False if no guard in the process has stopped a kernel.
CUGUARD_DETAIL_COLD bool describe_stop(report& out) noexcept {
  guard_memory* memory = __atomic_load_n(&own_guard_memory, __ATOMIC_ACQUIRE);
  if (!memory || !holds_fault(memory))
    memory = static_cast<guard_memory*>(os::find_named_memory(guard_memory_name, holds_fault));
  if (memory) describe_guard_fault(out, *memory, memory->faults.stopped);
  return memory != nullptr;
}

}  // namespace detail
CUGUARD_DETAIL_END
