// Decides whether the launch that a view's token names is the one that failed. It may not be, because a view keeps its
// token when one kernel stores it for another.
#pragma once

#include <cstring>

#include "suspect_report.ipp"

CUGUARD_DETAIL_COLD_BEGIN

// Whether `name`, such as "ns::scale<T>", matches the unqualified `function` that the device recorded, such as "scale".
inline bool is_named(const text& name, const char* function) noexcept {
  const std::size_t end = std::strcspn(name.c_str(), "<");
  const std::size_t length = std::strcspn(function, "<");
  return end >= length && std::strncmp(name.c_str() + end - length, function, length) == 0 &&
         (end == length || name.c_str()[end - length - 1] == ':');
}

enum class site_verdict {
  confirmed,  // the site's launch is the one that failed
  unproven,   // it may be, or it may have stored the view for the one that did
  refuted,    // it is not, or the view names no site
};

// Whether a group's grid and block may be those of the kernel that failed. A shape that is not known may be.
inline bool has_shape_of(const suspect& group, const fault_record& fault) noexcept {
  const launch_entry& entry = group.lowest;
  const bool may_have_changed = entry.is_handle_exposed || entry.is_updated || (group.is_captured && group.replay < 0);
  return entry.kind != launch_kind::replay && (entry.grid.x == 0 || group.shape_varies || may_have_changed ||
                                               (!std::memcmp(&entry.grid, &fault.grid_shape, sizeof(uint3)) &&
                                                !std::memcmp(&entry.block, &fault.block_shape, sizeof(uint3))));
}

// Whether another launch of the same shape can have run after one from the site, and so have read a view that it
// stored.
inline bool has_competing_launch(const suspect_list& list, const launch_site& site, const fault_record& fault,
                                 unsigned long long site_stream) noexcept {
  for (const suspect* group = list.items; group != list.items + list.size; ++group) {
    const bool came_before = !group->is_captured && site_stream != 0 && group->lowest.stream_id == site_stream &&
                             group->last <= site.launches_before;
    if (!is_from_site(group->lowest, site) && has_shape_of(*group, fault) && !came_before) return true;
  }
  return false;
}

// Decides whether the site that a guard's record names launched the failing kernel. `site` is null if the record names
// none. Unless the verdict is `confirmed`, the failing kernel's name is appended to `kernel` if the record reveals it.
inline site_verdict judge_site(const launch_site* site, const text& site_kernel, const fault_record& fault,
                               bool is_unfinished, text& kernel) noexcept {
  if (site && !CUGUARD_DETAIL_HAS_GPU)
    return site_verdict::confirmed;  // the CPU backend knows the launch that is running
  const suspect_list list(*record_of(find_record()), is_unfinished ? launch_state::candidate : launch_state::finished);
  int matches = 0;
  unsigned long long site_stream = 0;  // 0 unless all the site's launches are on one stream
  bool names_differ = false;
  const bool is_site_kernel = is_named(site_kernel, fault.function);
  text namesake;  // a launched kernel that has the name of the failing function
  for (const suspect* group = list.items; group != list.items + list.size; ++group) {
    const launch_entry& entry = group->lowest;
    if (!has_shape_of(*group, fault)) continue;
    text name;
    add_name_of(list.record, entry, name);
    const bool has_name = is_named(name, fault.function);
    if (has_name && namesake.empty()) namesake.add("%s", name.c_str());
    names_differ |= has_name && std::strcmp(namesake.c_str(), name.c_str()) != 0;
    if (!site || !is_from_site(entry, *site)) continue;
    site_stream = matches++ == 0 || site_stream == entry.stream_id ? entry.stream_id : 0;
  }
  bool may_be_site = matches > 0 && (is_site_kernel || namesake.empty());
  if (site && matches == 0) {
    // No such launch is unfinished. It may have dropped out of the record, or be a CUGUARD_LAUNCH in an unseen capture.
    may_be_site = list.has_overflowed || (!is_unfinished && list.has_wrapped()) || (!site->kernel && is_site_kernel);
  }

  // The GPU does not say which launch is running. Each of these three signs also holds for some programs that store a
  // view, so it takes two to confirm the site.
  const int signs =
      may_be_site ? is_site_kernel + !site->can_store_views + !has_competing_launch(list, *site, fault, site_stream)
                  : 0;
  if (signs >= 2) return site_verdict::confirmed;
  if (!namesake.empty()) kernel.add("%s", names_differ ? fault.function : namesake.c_str());
  return may_be_site ? site_verdict::unproven : site_verdict::refuted;
}

CUGUARD_DETAIL_COLD_END
