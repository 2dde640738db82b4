// Catches the signals of a crash, only while a kernel runs.
#pragma once

#include <signal.h>

#include <cstdint>

#include "checkers.hpp"

CUDA_ON_CPU_BEGIN
namespace os {

enum class crash { at_address, at_unknown_address, in_division };

// Handles SIGSEGV, SIGBUS and SIGFPE during its life. Only one may exist at a time. Under AddressSanitizer it does
// nothing, since the sanitizer's own report gives the source line.
class crash_catcher {
 public:
  // `handle` must not return from a crash that it deals with. If it returns, the program's own handler gets the signal.
  explicit crash_catcher(void (*handle)(crash, std::uintptr_t address)) noexcept {
    if (has_address_sanitizer()) return;
    handle_ = handle;
    const ::stack_t own{stack_, 0, sizeof stack_};
    has_stack_ = ::sigaltstack(&own, &earlier_stack_) == 0;
    struct ::sigaction action = {};
    action.sa_sigaction = on_signal;
    action.sa_flags = SA_SIGINFO | SA_ONSTACK | SA_NODEFER;  // a fiber switch would leave the signal blocked
    for (int i = 0; i < count; ++i) ::sigaction(signals[i], &action, &earlier_[i]);
  }
  crash_catcher(const crash_catcher&) = delete;

  ~crash_catcher() {
    if (has_address_sanitizer()) return;
    restore();
    if (has_stack_) ::sigaltstack(&earlier_stack_, nullptr);
  }

 private:
  static constexpr int count = 3;
  static constexpr int signals[count] = {SIGSEGV, SIGBUS, SIGFPE};

  static void restore() noexcept {
    for (int i = 0; i < count; ++i) ::sigaction(signals[i], &earlier_[i], nullptr);
  }

  static void on_signal(int number, ::siginfo_t* about, void*) noexcept {
    const bool was_sent = about->si_code <= 0;
    const crash what = number == SIGFPE              ? crash::in_division
                       : about->si_code == SI_KERNEL ? crash::at_unknown_address
                                                     : crash::at_address;
    if (!was_sent) handle_(what, reinterpret_cast<std::uintptr_t>(about->si_addr));
    restore();
    if (was_sent) ::raise(number);  // a real crash repeats when this handler returns
  }

  static inline void (*handle_)(crash, std::uintptr_t);
  static inline struct ::sigaction earlier_[count];
  alignas(16) static inline char stack_[65536];
  ::stack_t earlier_stack_{};
  bool has_stack_ = false;
};

}  // namespace os
CUDA_ON_CPU_END
