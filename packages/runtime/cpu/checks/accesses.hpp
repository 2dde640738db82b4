// Makes the program's one observer, and hands it the accesses that the instrumentation reports.
#pragma once

#include "memory_check.hpp"
#include "race_check.hpp"

CUDA_ON_CPU_BEGIN
namespace checking {

#if defined(CUGUARD_CPU_CHECK_MEMORY)
using chosen_check = memory_check;
#elif defined(CUGUARD_CPU_CHECK_RACES)
using chosen_check = race_check;
#else
using chosen_check = reporter;
#endif

static chosen_check& the_check() noexcept { return *static_cast<chosen_check*>(checks); }

// This runs before the program's constructors. Each library of a program may have a copy of this file, and they share
// the first one's observer.
__attribute__((constructor(101))) static void start_checking() {
  const acting_as backend(actor::backend);
  if (!checks) checks = new chosen_check;
  if (dynamic_cast<chosen_check*>(static_cast<reporter*>(checks))) return;
  std::fputs("cuguard: the program and its libraries were linked with different checks\n", stderr);
  ::_exit(1);
}

// `code` is the address that the instrumentation's call returns to.
[[gnu::always_inline]] inline void on_access(const volatile void* start, std::size_t bytes, access_kind kind,
                                             const void* code) {
  const actor who = current_actor;
  if (!has_check || who == actor::backend || bytes == 0) return;
  if (who != actor::kernel && !cuda_pages.may_have(address_of(start), bytes)) return;
  if (!checks) return;
  const acting_as backend(actor::backend);
  if (who == actor::kernel) return the_check().kernel_accesses(address_of(start), bytes, kind, code);
  if (who == actor::callback) return the_check().callback_accesses(address_of(start), bytes, kind);
  the_check().host_accesses(address_of(start), bytes, kind);
}

// The calling thread does something that another may be waiting for. `flag` is the atomic or the mutex, if it has one.
inline void on_signal(const volatile void* flag = nullptr) {
  if (current_actor == actor::callback) acting_as{actor::backend}, the_check().callback_signals(address_of(flag));
}

inline void on_lock(const void* mutex) {
  if (current_actor == actor::host && checks && cuda_pages.may_have(address_of(mutex), 1))
    acting_as{actor::backend}, the_check().host_locks(address_of(mutex));
}

}  // namespace checking
CUDA_ON_CPU_END
