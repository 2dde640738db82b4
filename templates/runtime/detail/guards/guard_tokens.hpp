// Sets up the guard memory on first use, and hands out the tokens that views carry to the device.
#pragma once

#include <cstdint>
#include <cstdlib>

#include "../record/recorder.hpp"

CUGUARD_DETAIL_BEGIN
namespace detail {

// The token for an unknown launch. It is 0 until the record is pinned, and stays 0 where that is impossible.
CUGUARD_DETAIL_LOCAL guard_token base_token = 0;
CUGUARD_DETAIL_LOCAL bool pinning_was_tried = false;
CUGUARD_DETAIL_LOCAL unsigned pinnings = 0;  // more than 1 means that a device was reset

// Set while CUGUARD_LAUNCH evaluates its arguments, so that the views made there know their launch.
CUGUARD_DETAIL_LOCAL thread_local guard_token chevron_token = 0;

// Runs at exit, or when this shared library is unloaded: the last chance for a fault that no check has met.
CUGUARD_DETAIL_COLD void close_guard_memory() noexcept {
  if (!own_guard_memory) return;
  guard_memory& memory = *own_guard_memory;
  if (holds_fault(&memory) && !__atomic_load_n(&memory.reported, __ATOMIC_RELAXED)) {
    report out(error_kind::out_of_bounds, look_up(cudaErrorLaunchFailure), {});
    describe_guard_fault(out, memory, memory.faults.stopped);
    out.line("noticed   at exit; no check ran after this kernel");
    out.log();
  }
  report skipped(error_kind::out_of_bounds, look_up(cudaErrorInvalidValue), {});
  if (describe_skips(skipped, memory, 0, false)) {
    skipped.line("noticed   at exit; the kernel went on, and no wait reported this");
    skipped.log();
  }
  memory.name_kernel = nullptr;
}

CUGUARD_DETAIL_COLD void disown_guard_memory() noexcept {
  own_guard_memory = nullptr;
  base_token = 0;
}

CUGUARD_DETAIL_COLD void map_guard_memory() noexcept {
  auto* memory = static_cast<guard_memory*>(os::map_named_memory(guard_memory_name, sizeof(guard_memory)));
  if (!memory) return;
  memory->name_kernel = add_kernel_name;
  __atomic_store_n(&own_guard_memory, memory, __ATOMIC_RELEASE);
  if (launch_record* const record = own_record()) {
    memory->next = __atomic_load_n(&record->guards, __ATOMIC_RELAXED);
    while (!__atomic_compare_exchange_n(&record->guards, &memory->next, memory, false, __ATOMIC_RELEASE,
                                        __ATOMIC_RELAXED)) {
    }
  }
  (void)std::atexit(close_guard_memory);
  os::run_in_forked_children(disown_guard_memory);
}

// Makes the record writable by kernels, unless it is already. cudaDeviceReset undoes that, so each allocation asks
// again.
CUGUARD_DETAIL_COLD guard_token pin_guard_memory() noexcept {
  [[maybe_unused]] static const bool tried_once = (map_guard_memory(), true);
  // Guards still work without the record, by printing.
  guard_token token = own_guard_memory ? pin(own_guard_memory, sizeof(fault_records), &pinnings) : 0;
  if (token & ~address_bits) token = 0;
  __atomic_store_n(&base_token, token, __ATOMIC_RELEASE);
  __atomic_store_n(&pinning_was_tried, true, __ATOMIC_RELEASE);
  return token;
}

// The number of a launch site, which is entered on first sight. 0 if its part of the table is full.
CUGUARD_DETAIL_LOCAL unsigned site_number(launch_site* sites, const void* kernel, const char* label,
                                          source_location where) noexcept {
  constexpr unsigned probes = 32;
  const std::uint64_t key = reinterpret_cast<std::uintptr_t>(kernel) + reinterpret_cast<std::uintptr_t>(label) * 7 +
                            reinterpret_cast<std::uintptr_t>(where.file) * 31 +
                            (static_cast<std::uint64_t>(where.line) << 24);
  const auto start = static_cast<unsigned>(key * 0x9e3779b97f4a7c15ull >> 52);
  for (unsigned probe = 0; probe < probes; ++probe) {
    const unsigned number = (start + probe * (probe + 1) / 2) % launch_site_count;
    if (number == 0) continue;
    launch_site& site = sites[number];
    unsigned state = __atomic_load_n(&site.state, __ATOMIC_ACQUIRE);
    if (state == vacant &&
        __atomic_compare_exchange_n(&site.state, &state, being_written, false, __ATOMIC_ACQUIRE, __ATOMIC_ACQUIRE)) {
      site.kernel = kernel;
      site.label = label;
      site.where = where;
      __atomic_store_n(&site.state, written, __ATOMIC_RELEASE);
      return number;
    }
    // A site that another thread is still writing is passed over. At worst it is then entered twice.
    if (state == written && site.kernel == kernel && site.label == label && site.where.file == where.file &&
        site.where.line == where.line) {
      return number;
    }
  }
  return 0;
}

CUGUARD_DETAIL_LOCAL guard_token launch_token(const void* kernel, const char* label, source_location where) noexcept {
  if (!__atomic_load_n(&pinning_was_tried, __ATOMIC_ACQUIRE)) pin_guard_memory();
  const guard_token base = __atomic_load_n(&base_token, __ATOMIC_ACQUIRE);
  return base ? base | site_number(own_guard_memory->sites, kernel, label, where) : 0;
}

// The token for a view that the host is making, given its buffer's token if it has one. Makes no CUDA call.
CUGUARD_DETAIL_LOCAL guard_token view_token(guard_token of_buffer) noexcept {
  if (chevron_token) return chevron_token;
  return of_buffer ? of_buffer : __atomic_load_n(&base_token, __ATOMIC_ACQUIRE);
}

}  // namespace detail
CUGUARD_DETAIL_END
