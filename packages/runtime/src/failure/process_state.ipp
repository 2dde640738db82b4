// Finds the state that the modules of a process share.
#pragma once

#include <cuguard/detail/failure/process_state.hpp>

#include "../os/named_memory.ipp"

CUGUARD_DETAIL_COLD_BEGIN

// Whether a process_state belongs to this process, and was not inherited through a fork.
inline bool is_own_state(const void* memory) noexcept {
  return __atomic_load_n(&static_cast<const process_state*>(memory)->process, __ATOMIC_ACQUIRE) ==
         cuguard_detail_process_id();
}

// Returns the process's state, which the first module to ask creates. A forked child gets its own.
inline process_state& this_process() noexcept {
  process_state* state = __atomic_load_n(&known_state, __ATOMIC_ACQUIRE);
  if (is_own_state(state)) return *state;
  cuguard_detail_lock(stderr);
  void* memory = os::find_named_memory(process_state_name, is_own_state);
  if (!memory) memory = os::map_named_memory(process_state_name, 4096);
  static process_state unshared;  // for when no memory can be mapped
  state = memory ? static_cast<process_state*>(memory) : &unshared;
  if (is_own_state(known_state)) state = known_state;  // another thread was first
  __atomic_store_n(&state->process, cuguard_detail_process_id(), __ATOMIC_RELEASE);
  __atomic_store_n(&known_state, state, __ATOMIC_RELEASE);
  cuguard_detail_unlock(stderr);
  return *state;
}

CUGUARD_DETAIL_COLD_END

CUGUARD_DETAIL_SOURCE_BEGIN

// Like this_process, but makes no system call once the state has been found. In a forked child it may return the
// parent's state, so the result is read-only.
inline const process_state& peek_at_process() noexcept {
  const process_state* const state = __atomic_load_n(&known_state, __ATOMIC_ACQUIRE);
  return state == &state_not_found ? this_process() : *state;
}

CUGUARD_DETAIL_SOURCE_END
