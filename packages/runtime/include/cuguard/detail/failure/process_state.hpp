// The state that all checks in a process share, across modules and copies of cuguard.
#pragma once

#include "../base/config.hpp"

CUGUARD_DETAIL_BEGIN
namespace detail {

// Modules find the shared state by this name. Raise its number whenever the layout below changes.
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
  unsigned active_modules;  // modules that have yet to make their check at exit
  bool skip_was_logged;
  bool loss_was_logged;     // a lost context was printed where nothing could be thrown
  bool loss_was_delivered;  // the program's own code was given a fatal error
  bool exit_wait_expired;
  overdue_work* overdue;  // null until a deadline has passed
};
CUGUARD_DETAIL_SHARED_LAYOUT(process_state, 32);

// Until this module has found the shared state, `known_state` points to a placeholder whose skip signal is always set.
// That sends its first check down the slow path, which looks the state up.
CUGUARD_DETAIL_LOCAL process_state state_not_found = {{1}, 0, 0, false, false, false, false, nullptr};
CUGUARD_DETAIL_LOCAL process_state* known_state = &state_not_found;

// Whether a skipped access may be waiting to be reported. This is all that a passing check costs beyond its status
// test.
[[gnu::always_inline]] CUGUARD_DETAIL_LOCAL bool may_have_skips() noexcept {
  const process_state* const state = __atomic_load_n(&known_state, __ATOMIC_ACQUIRE);
  const unsigned long long signal = __atomic_load_n(&state->skips.whole, __ATOMIC_ACQUIRE);
  return signal != 0;
}

}  // namespace detail
CUGUARD_DETAIL_END
