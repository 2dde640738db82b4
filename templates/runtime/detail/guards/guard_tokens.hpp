// Hands out the tokens that views carry to the device.
#pragma once

#include <cstdint>

#include "../record/contexts.hpp"

CUGUARD_DETAIL_BEGIN
namespace detail {

// Set while CUGUARD_LAUNCH evaluates its arguments, so that the views made there know their launch.
CUGUARD_DETAIL_LOCAL thread_local guard_token chevron_token = 0;

// The number of a launch site, which is entered on first sight. 0 if its part of the table is full.
CUGUARD_DETAIL_LOCAL unsigned site_number(launch_site* sites, const void* kernel, const char* label,
                                          source_location where, bool can_store_views) noexcept {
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
      site.can_store_views = can_store_views;
      site.launches_before = __atomic_load_n(&own_record()->launches.count, __ATOMIC_RELAXED);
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

CUGUARD_DETAIL_LOCAL guard_token launch_token(const context_info& context, const void* kernel, const char* label,
                                              source_location where, bool can_store_views = false) noexcept {
  return context.token ? context.token | site_number(context.guards->sites, kernel, label, where, can_store_views) : 0;
}

// The token for a view that the host is making, given its buffer's token if it has one. Makes no CUDA call.
CUGUARD_DETAIL_LOCAL guard_token view_token(guard_token of_buffer) noexcept {
  if (chevron_token) return chevron_token;
  return of_buffer ? of_buffer : __atomic_load_n(&latest_token, __ATOMIC_ACQUIRE);
}

}  // namespace detail
CUGUARD_DETAIL_END
