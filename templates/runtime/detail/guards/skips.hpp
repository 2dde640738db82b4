// Reports the accesses that guards have skipped, once a wait has succeeded.
#pragma once

#include "guard_report.hpp"

CUGUARD_DETAIL_BEGIN
namespace detail {

// Who launched a kernel, or who is waiting. 0 matches everyone.
CUGUARD_DETAIL_TRIVIAL inline guard_token origin_bits(unsigned long long stream_id, int thread) noexcept {
  return stream_id ? (stream_id % 255 + 1) << 56 | guard_token{static_cast<unsigned>(thread) % 256} << 48 : 0;
}

// A thread must not lose its failure to another thread's wait for another stream.
CUGUARD_DETAIL_TRIVIAL inline bool is_due(guard_token claim, guard_token waiter) noexcept {
  const guard_token difference = (claim ^ waiter) >> 48;
  return claim != 0 && (claim >> 48 == 0 || waiter == 0 || difference >> 8 == 0 || (difference & 255) == 0);
}

// Frees the records that are due. The first makes the report, and the others each add a line. False if there was none.
CUGUARD_DETAIL_COLD bool describe_skips(report& out, guard_memory& memory, guard_token waiter,
                                        bool has_first) noexcept {
  for (unsigned i = 0; i < skip_capacity; ++i) {
    fault_record& fault = memory.faults.skipped[i];
    unsigned state = written;
    if (!is_due(__atomic_load_n(&memory.faults.claims[i], __ATOMIC_ACQUIRE), waiter) ||
        !__atomic_compare_exchange_n(&fault.state, &state, vacant, false, __ATOMIC_ACQUIRE, __ATOMIC_RELAXED)) {
      continue;
    }
    if (has_first) {
      out.place("also", {fault.file, fault.line});
      add_message(out.rest().add(", "), nullptr, fault.found, fault.message);
    } else {
      describe_guard_fault(out, memory, fault);
    }
    has_first = true;
    __atomic_store_n(&memory.faults.claims[i], 0, __ATOMIC_RELEASE);
  }
  return has_first;
}

CUGUARD_DETAIL_COLD bool describe_all_skips(report& out, const char* call, guard_token waiter) noexcept {
  bool has_any = false;
  for (guard_memory* memory = __atomic_load_n(&find_record()->guards, __ATOMIC_ACQUIRE); memory; memory = memory->next)
    has_any = describe_skips(out, *memory, waiter, has_any);
  if (!has_any) return false;
  out.fact("call", "%.1000s", call);
  out.place("noticed", out.where);
  out.rest().add(", after %.1000s, by cuguard as %s (%d)", call, out.entry.name, out.entry.code);
  out.line("The kernel went on, so its results may be wrong. The CUDA context is still usable.");
  return true;
}

}  // namespace detail
CUGUARD_DETAIL_END
