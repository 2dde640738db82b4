// A view keeps its token when one kernel stores it for another, so the record gets a say in whether a token is true.
#pragma once

#include <cstring>

#include "../record/suspect_report.hpp"

CUGUARD_DETAIL_BEGIN
namespace detail {

// Whether `function`, as the device names it, is the kernel "ns::function<T>".
CUGUARD_DETAIL_COLD bool is_named(const text& name, const char* function) noexcept {
  const std::size_t end = std::strcspn(name.c_str(), "<");
  const std::size_t length = std::strcspn(function, "<");
  return end >= length && std::strncmp(name.c_str() + end - length, function, length) == 0 &&
         (end == length || name.c_str()[end - length - 1] == ':');
}

constexpr int not_that_launch = -2;

// The device of the launch that a guard's record names, or unknown_device, or not_that_launch. In the last case the
// kernel may still be known, and is added to `kernel`.
CUGUARD_DETAIL_COLD int find_launch(const launch_site* site, const fault_record& fault, bool is_unfinished,
                                    text& kernel) noexcept {
  const suspect_list list(*static_cast<launch_record*>(find_record()),
                          is_unfinished ? launch_state::candidate : launch_state::finished);
  int device = unknown_device, matches = 0;
  bool is_this_kernel = false, names_differ = false;
  text namesake;  // a kernel from another site that has the name of the failing function
  for (const suspect* group = list.items; group != list.items + list.size; ++group) {
    const launch_entry& entry = group->lowest;
    if (entry.kind == launch_kind::replay) continue;
    const bool may_have_changed = entry.is_lent || entry.is_updated || (group->is_captured && group->replay < 0);
    const bool fits = entry.grid.x == 0 || group->shape_varies || may_have_changed ||
                      (!std::memcmp(&entry.grid, &fault.grid_shape, sizeof(uint3)) &&
                       !std::memcmp(&entry.block, &fault.block_shape, sizeof(uint3)));
    if (!fits) continue;
    text name;
    add_name_of(list.record, entry, name);
    const bool has_name = is_named(name, fault.function);
    if (site && is_from(entry, *site)) {
      const int its_device = (group->replay >= 0 ? list.items[group->replay].lowest : entry).device;
      device = matches++ == 0 || device == its_device ? its_device : unknown_device;
      is_this_kernel |= has_name;
    } else if (has_name) {
      if (namesake.empty()) namesake.add("%s", name.c_str());
      names_differ |= std::strcmp(namesake.c_str(), name.c_str()) != 0;
    }
  }
  if (matches > 0 && (is_this_kernel || namesake.empty())) return device;
  if (site && matches == 0) {
    // No such launch is unfinished. It may have dropped out of the record, or be a CUGUARD_LAUNCH in an unseen capture.
    text name;
    if (!site->kernel) add_name_before_chevrons(site->label, name);
    const bool has_wrapped = !is_unfinished && list.has_wrapped();
    if (list.has_overflowed || has_wrapped || is_named(name, fault.function)) return unknown_device;
  }
  if (!namesake.empty()) kernel.add("%s", names_differ ? fault.function : namesake.c_str());
  return not_that_launch;
}

}  // namespace detail
CUGUARD_DETAIL_END
