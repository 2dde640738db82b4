// Hands out the tokens that views carry to the device.
#pragma once

#include <cstdint>

#include "contexts.ipp"

CUGUARD_DETAIL_SOURCE_BEGIN

// Returns the index of the entry that `matches` in a hash table that only grows, and that needs no lock. If there is
// none and `may_add` is true, it calls `fill` on a vacant one. Returns 0, which is never used, if it finds neither.
template <class Entry, unsigned Size, class Matches, class Fill>
[[gnu::always_inline]] inline unsigned find_or_add(Entry (&table)[Size], std::uint64_t key, bool may_add,
                                                   Matches matches, Fill fill) noexcept {
  constexpr unsigned probes = 32;
  const auto start = static_cast<unsigned>(key * 0x9e3779b97f4a7c15ull >> 52);
  for (unsigned probe = 0; probe < probes; ++probe) {
    const unsigned number = (start + probe * (probe + 1) / 2) % Size;
    if (number == 0) continue;
    Entry& entry = table[number];
    unsigned state = __atomic_load_n(&entry.state, __ATOMIC_ACQUIRE);
    if (state == vacant && !may_add) break;
    if (state == vacant &&
        __atomic_compare_exchange_n(&entry.state, &state, being_written, false, __ATOMIC_ACQUIRE, __ATOMIC_ACQUIRE)) {
      fill(entry);
      __atomic_store_n(&entry.state, written, __ATOMIC_RELEASE);
      return number;
    }
    // An entry that another thread is still writing is passed over. At worst it is then entered twice.
    if (state == written && matches(entry)) return number;
  }
  return 0;
}

// Returns the number of a launch site in `memory.sites`, and adds the site if it is new. Returns 0, the unknown site,
// if there is no room.
inline unsigned site_number(guard_memory& memory, const void* kernel, const char* label, source_location where,
                            bool can_store_views, unsigned name = 0) noexcept {
  const std::uint64_t key = reinterpret_cast<std::uintptr_t>(kernel) + reinterpret_cast<std::uintptr_t>(label) * 7 +
                            reinterpret_cast<std::uintptr_t>(where.file) * 31 +
                            (static_cast<std::uint64_t>(where.line) << 24) + name;
  const auto matches = [&](const launch_site& site) {
    return site.kernel == kernel && site.label == label && site.where.file == where.file &&
           site.where.line == where.line && site.name == name;
  };
  const auto fill = [&](launch_site& site) {
    site.name = name;
    site.kernel = kernel;
    site.label = label;
    site.where = where;
    site.can_store_views = can_store_views;
    site.launches_before = __atomic_load_n(&module_record()->launches.count, __ATOMIC_RELAXED);
    if (name) __atomic_add_fetch(&memory.named_sites, 1, __ATOMIC_RELAXED);
  };
  const bool may_add = name == 0 || __atomic_load_n(&memory.named_sites, __ATOMIC_RELAXED) < named_site_limit;
  return find_or_add(memory.sites, key, may_add, matches, fill);
}

// Returns the token for a launch from this site: the context's token plus the site's number. It is 0 if the context has
// no token.
inline guard_token launch_token(const context_info& context, const void* kernel, const char* label,
                                source_location where, bool can_store_views = false) noexcept {
  return context.token ? context.token | site_number(*context.guards, kernel, label, where, can_store_views) : 0;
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
