// Answers `cuguard run`, which asks for a report when the driver has written a dump and is about to abort the process.
#pragma once

#include "guard_report.ipp"

CUGUARD_DETAIL_COLD_BEGIN

// The callback record_reader::describe_for_dump. It reports a guard's fault, or else lists the launches. Finished
// launches are listed too: while dumps are enabled, a wait can succeed although its kernel has faulted.
inline void describe_for_dump(cuguard_detail_take_report take, void* taker) noexcept {
  report out(error_kind::device_fault, {}, {"", 0});
  if (!describe_stopped_kernel(out)) {
    const suspect_list list(*record_of(find_record()), launch_state::finished);
    for (int i = 0; i < list.size; ++i) {
      const suspect& group = list.items[i];
      const uint3 grid = group.lowest.grid, block = group.lowest.block;
      add_suspect_facts(out, list, group, i);
      out.fact(text().add("suspect.%d.%s", i, group.is_captured ? "position" : "number").c_str(), "%llu", group.last);
      if (grid.x == 0 || group.shape_varies) continue;
      out.fact(text().add("suspect.%d.shape", i).c_str(), "%u,%u,%u,%u,%u,%u", grid.x, grid.y, grid.z, block.x, block.y,
               block.z);
    }
  }
  take(taker, out.message(), out.facts());
}

CUGUARD_DETAIL_COLD_END
