// Makes the process exit with a failure after a fault that was only logged, since the program's own code never had a
// chance to handle that fault.
#pragma once

#include "../os/exit_handlers.ipp"
#include "process_state.ipp"

CUGUARD_DETAIL_COLD_BEGIN

// Whether a skipped access was logged, or a lost context was logged and never delivered to the program as an error.
inline bool has_unhandled_fault() noexcept {
  const process_state& state = this_process();
  return __atomic_load_n(&state.skip_was_logged, __ATOMIC_RELAXED) ||
         (__atomic_load_n(&state.loss_was_logged, __ATOMIC_RELAXED) &&
          !__atomic_load_n(&state.loss_was_delivered, __ATOMIC_RELAXED));
}

// Whether a lost context has been logged, or given to the program.
inline bool is_loss_known() noexcept {
  const process_state& state = this_process();
  return __atomic_load_n(&state.loss_was_logged, __ATOMIC_RELAXED) ||
         __atomic_load_n(&state.loss_was_delivered, __ATOMIC_RELAXED);
}

// The exit handler, which also runs when a module is unloaded. Only the last active module changes the exit code,
// because until then a check can still deliver the fault. A program that is failing anyway keeps its own code.
inline void decide_exit_code(bool is_failing) noexcept {
  if (has_unhandled_fault() && !is_failing && __atomic_load_n(&this_process().active_modules, __ATOMIC_RELAXED) == 0)
    os::force_failing_exit();
}

inline void record_logged_skip() noexcept {
  if (!__atomic_exchange_n(&this_process().skip_was_logged, true, __ATOMIC_RELAXED))
    os::run_at_exit<decide_exit_code>();
}

inline void record_logged_loss() noexcept {
  if (!__atomic_exchange_n(&this_process().loss_was_logged, true, __ATOMIC_RELAXED))
    os::run_at_exit<decide_exit_code>();
}

inline void record_delivered_loss() noexcept {
  __atomic_store_n(&this_process().loss_was_delivered, true, __ATOMIC_RELAXED);
}

CUGUARD_DETAIL_COLD_END
