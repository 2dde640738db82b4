// The little state that every check in a process shares, whichever library or copy of cuguard it is in.
#pragma once

#include "../os/checks.hpp"

CUGUARD_DETAIL_BEGIN
namespace detail {

// Libraries find the state by this name. Change its number with the layout below.
constexpr const char* process_state_name = "cuguard-process-1" CUGUARD_DETAIL_BACKEND_SUFFIX;

// Not zero while a skipped access may be waiting to be reported. A passing check reads `whole`, and nothing else.
union skip_signal {
  unsigned long long whole;
  struct {
    unsigned is_raised;  // a kernel sets this after it has written its record
    unsigned holders;    // host threads that have cleared `is_raised`, and may have to set it again
  } parts;
};

// A CUDA context. The driver reuses a handle after cudaDeviceReset, but never an id.
struct context_ref {
  void* handle;
  unsigned long long id;  // 0 if the context is not known
};

struct overdue_work;

struct process_state {
  skip_signal skips;
  int process;
  unsigned active_modules;  // executables and libraries that have yet to make their check at exit
  bool skip_was_logged;
  bool loss_was_logged;     // a lost context was printed where nothing could be thrown
  bool loss_was_delivered;  // the program's own code was given a fatal error
  bool exit_wait_expired;
  overdue_work* overdue;  // null until a deadline has passed
};

// Until this executable or library has found the state, its checks read a signal that is always set.
CUGUARD_DETAIL_LOCAL process_state state_not_found = {{1}, 0, 0, false, false, false, false, nullptr};
CUGUARD_DETAIL_LOCAL process_state* known_state = &state_not_found;

CUGUARD_DETAIL_COLD bool is_own_state(const void* memory) noexcept {
  return __atomic_load_n(&static_cast<const process_state*>(memory)->process, __ATOMIC_ACQUIRE) ==
         cuguard_detail_process_id();
}

// Finds the state, or makes it. A forked child gets its own.
CUGUARD_DETAIL_COLD process_state& this_process() noexcept {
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

// The same without a system call. In a forked child it may be the parent's, so it is only for reading.
CUGUARD_DETAIL_LOCAL const process_state& peek_at_process() noexcept {
  const process_state* const state = __atomic_load_n(&known_state, __ATOMIC_ACQUIRE);
  return state == &state_not_found ? this_process() : *state;
}

// All that a passing check costs beyond its test of the status.
CUGUARD_DETAIL_TRIVIAL CUGUARD_DETAIL_LOCAL bool may_have_skips() noexcept {
  const process_state* const state = __atomic_load_n(&known_state, __ATOMIC_ACQUIRE);
  const unsigned long long signal = __atomic_load_n(&state->skips.whole, __ATOMIC_ACQUIRE);
  return signal != 0;
}

}  // namespace detail
CUGUARD_DETAIL_END
