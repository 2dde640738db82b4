// Hands out the tokens that views carry to the device.
#pragma once

#include <cstdint>

#include "contexts.ipp"

CUGUARD_DETAIL_SOURCE_BEGIN

// Returns the number of a launch site in the hash table `sites`, and adds the site if it is new. Returns 0, the unknown
// site, if probing finds no room.
inline unsigned site_number(launch_site* sites, const void* kernel, const char* label, source_location where,
                            bool can_store_views) noexcept {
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
      site.launches_before = __atomic_load_n(&module_record()->launches.count, __ATOMIC_RELAXED);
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

// Returns the token for a launch from this site: the context's token plus the site's number. It is 0 if the context has
// no token.
inline guard_token launch_token(const context_info& context, const void* kernel, const char* label,
                                source_location where, bool can_store_views = false) noexcept {
  return context.token ? context.token | site_number(context.guards->sites, kernel, label, where, can_store_views) : 0;
}

// Stores a launch's origin, which is its stream and this thread, in the record's `origins`. Returns the index, shifted
// into the top bits of a token, for a view that skips bad accesses.
inline guard_token enter_origin(launch_record& record, unsigned long long stream_id) noexcept {
  const unsigned long long origin = stream_id << 24 | static_cast<unsigned>(thread_id());
  const guard_token index = origin * 0x9e3779b97f4a7c15ull >> 48 | 1;
  __atomic_store_n(&record.origins[index], origin, __ATOMIC_RELAXED);
  return index << 48;
}

CUGUARD_DETAIL_SOURCE_END
