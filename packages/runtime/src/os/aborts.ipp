// Catches SIGABRT. <signal.h> includes <unistd.h>, so its functions are declared under names of our own, as in
// process.h.
#pragma once

#include <cuguard/detail/base/config.hpp>

CUGUARD_DETAIL_BEGIN
namespace detail {

namespace os {

// glibc's struct sigaction.
struct signal_action {
  void (*handler)(int);
  unsigned long blocked[128 / sizeof(long)];
  int flags;
  void (*restorer)();
};

constexpr int abort_signal = 6;

int set_signal_action(int signal, const signal_action* action, signal_action* earlier) noexcept __asm__("sigaction");
int send_own_signal(int signal) noexcept __asm__("raise");
unsigned set_alarm(unsigned seconds) noexcept __asm__("alarm");

}  // namespace os

}  // namespace detail
CUGUARD_DETAIL_END

CUGUARD_DETAIL_COLD_BEGIN

namespace os {

// Installs `handler` for SIGABRT, and stores the action that it replaces in `earlier`, unless that is null.
inline void catch_aborts(void (*handler)(int), signal_action* earlier) noexcept {
  const signal_action action{handler, {}, 0, nullptr};
  set_signal_action(abort_signal, &action, earlier);
}

inline bool is_abort_handler(void (*handler)(int)) noexcept {
  signal_action current{};
  return set_signal_action(abort_signal, nullptr, &current) == 0 && current.handler == handler;
}

inline void restore_aborts(const signal_action& earlier) noexcept {
  set_signal_action(abort_signal, &earlier, nullptr);
}

// Call this from a SIGABRT handler. It runs `action`, and then passes the signal to the earlier handler. The program
// may have aborted while holding a lock that `action` needs, so an alarm ends the process after 10 seconds.
inline void finish_abort(void (*action)() noexcept, const signal_action& earlier) noexcept {
  const unsigned earlier_alarm = set_alarm(10);
  action();
  set_alarm(earlier_alarm);
  restore_aborts(earlier);
  send_own_signal(abort_signal);
}

}  // namespace os

CUGUARD_DETAIL_COLD_END
