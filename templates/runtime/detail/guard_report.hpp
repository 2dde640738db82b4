// Reads what a guard recorded, and puts it into words.
#pragma once

#include <cstring>

#include "guard_memory.hpp"
#include "os/checks.hpp"
#include "record_head.hpp"
#include "report.hpp"

CUGUARD_DETAIL_BEGIN
namespace detail {

// The guard memory of this executable or shared library, once it has any.
CUGUARD_DETAIL_LOCAL guard_memory* own_guard_memory = nullptr;

CUGUARD_DETAIL_COLD bool holds_fault(const void* memory) noexcept {
  return __atomic_load_n(&static_cast<const guard_memory*>(memory)->faults.stopped.state, __ATOMIC_ACQUIRE) == written;
}

CUGUARD_DETAIL_COLD guard_memory* find_guard_fault() noexcept {
  guard_memory* own = __atomic_load_n(&own_guard_memory, __ATOMIC_ACQUIRE);
  if (own && holds_fault(own)) return own;
  return static_cast<guard_memory*>(os::find_named_memory(guard_memory_name, holds_fault));
}

// "scale<float><<<4, 256>>>(x)" gives "scale<float>". Adds nothing if the text has no chevrons.
CUGUARD_DETAIL_COLD void add_name_before_chevrons(const char* launch, text& name) noexcept {
  const char* end = std::strstr(launch, "<<<");
  if (!end) return;
  while (end > launch && end[-1] == ' ') --end;
  name.add("%.*s", static_cast<int>(end - launch), launch);
}

// Fills in a message's placeholders, and appends the values that have none. Each also becomes one of `facts`, if given.
CUGUARD_DETAIL_COLD void add_message(text& to, report* facts, const violation& found, const char* message) noexcept {
  to.add("%s", found.type.axis_prefix());
  for (unsigned i = 0; i < found.type.count(); ++i) {
    text value, name;
    if (found.type.form_of(i) == value_form::real) {
      double real;
      std::memcpy(&real, &found.values[i], sizeof real);
      value.add(", %.9g", real);
    } else {
      value.add(found.type.conversion(i), found.values[i]);
    }
    const char* next = message;
    while (*next != '\0' && placeholder_length(next) == 0) ++next;
    const int length = static_cast<int>(placeholder_length(next));
    to.add("%.*s%s", static_cast<int>(next - message), message, value.c_str() + (length ? 2 : 0));
    message = next + length;

    if (found.type.kind() == violation_kind::bad_requirement) name.add("value.");
    length > 2 ? name.add("%.*s", length - 2, next + 1) : name.add("%u", i + 1);
    if (facts) facts->fact(name.c_str(), "%s", value.c_str() + 2);
  }
  to.add("%s", message);
}

CUGUARD_DETAIL_COLD void describe_violation(report& out, const violation& found, const char* message) noexcept {
  out.kind = found.type.kind() == violation_kind::bad_index  ? error_kind::out_of_bounds
             : found.type.kind() == violation_kind::bad_view ? error_kind::invalid_view
                                                             : error_kind::failed_requirement;
  out.line("%s", "");
  add_message(out.rest(), &out, found, message);
  const char* const along = found.type.axis_prefix();
  if (*along) out.fact("axis", "%.*s", static_cast<int>(std::strlen(along)) - 1, along);
}

CUGUARD_DETAIL_COLD void add_position(report& out, const char* name, uint3 at) noexcept {
  out.rest().add(", %s (%u,%u,%u)", name, at.x, at.y, at.z);
  out.fact(name, "%u,%u,%u", at.x, at.y, at.z);
}

CUGUARD_DETAIL_COLD void add_shape(report& out, const char* name, uint3 shape) noexcept {
  out.rest().add(shape.z != 1   ? ", %s %ux%ux%u"
                 : shape.y != 1 ? ", %s %ux%u"
                                : ", %s %u",
                 name, shape.x, shape.y, shape.z);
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

CUGUARD_DETAIL_COLD void describe_guard_fault(report& out, guard_memory& memory, const fault_record& fault,
                                              const record_reader* launches) noexcept {
  const bool has_stopped = &fault == &memory.faults.stopped;
  if (has_stopped) __atomic_store_n(&memory.reported, 1u, __ATOMIC_RELAXED);
  const launch_site& site = memory.sites[fault.site % launch_site_count];
  const bool has_site = memory.name_kernel && site.state == written;
  text kernel;
  const int device =
      launches ? launches->find_launch(has_site ? &site : nullptr, fault, has_stopped, kernel) : unknown_device;
  const bool site_is_known = has_site && device != not_that_launch;

  if (site_is_known && site.kernel) memory.name_kernel(site.kernel, kernel);
  if (site_is_known && !site.kernel) add_name_before_chevrons(site.label, kernel);
  if (kernel.empty()) {
    out.line("%s in device function %s", fault.found.type.headline(), fault.function);
  } else {
    out.line("%s in kernel %s", fault.found.type.headline(), kernel.c_str());
    out.fact("kernel", "%s", kernel.c_str());
  }
  describe_violation(out, fault.found, fault.message);
  if (site_is_known && site.kernel && site.label) {
    out.rest().add(", in parameter %s", site.label);
    out.fact("parameter", "%s", site.label);
  }
  out.place("at", {fault.file, fault.line});
  add_position(out, "block", fault.block);
  add_position(out, "thread", fault.thread);
  out.fact("function", "%s", fault.function);
  out.fact("file", "%s", fault.file);
  out.fact("line", "%d", fault.line);
  if (site_is_known) describe_launch_site(out, site, fault, device);
  if (launches && has_stopped) launches->describe_launches(out, site_is_known ? &site : nullptr);
}

}  // namespace detail
CUGUARD_DETAIL_END
