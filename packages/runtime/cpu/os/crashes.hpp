// Catches the signals of a crash, only while a kernel runs.
#pragma once

#include <cstddef>
#include <cstdint>

#include "checkers.hpp"

CUDA_ON_CPU_BEGIN
namespace os {

// <signal.h> includes <unistd.h>, whose short global names would clash with a program's. So what is needed of it is
// declared here, with the values and layouts that Linux has on both x86-64 and 64-bit Arm.
constexpr int bus_error = 7, arithmetic_error = 8, segment_error = 11;
constexpr int with_details = 4, on_own_stack = 0x08000000, not_blocked = 0x40000000;
constexpr int sent_by_kernel = 0x80;

struct signal_details {  // the start of siginfo_t
  int number, error_number, code;
  void* address;
};

struct signal_action {  // struct sigaction
  void (*handler)(int, signal_details*, void*);
  unsigned long blocked[128 / sizeof(long)];
  int flags;
  void (*restorer)();
};

struct signal_stack {  // stack_t
  void* start;
  int flags;
  std::size_t bytes;
};

int set_signal_action(int signal, const signal_action* action, signal_action* earlier) noexcept __asm__("sigaction");
int set_signal_stack(const signal_stack* stack, signal_stack* earlier) noexcept __asm__("sigaltstack");
int send_own_signal(int signal) noexcept __asm__("raise");

enum class crash { at_address, at_unknown_address, in_division };

// Handles SIGSEGV, SIGBUS and SIGFPE during its life. Only one may exist at a time. Under AddressSanitizer it does
// nothing, since the sanitizer's own report gives the source line.
class crash_catcher {
 public:
  // `handle` must not return from a crash that it deals with. If it returns, the program's own handler gets the signal.
  explicit crash_catcher(void (*handle)(crash, std::uintptr_t address)) noexcept {
    if (has_address_sanitizer()) return;
    handle_ = handle;
    const signal_stack own{stack_, 0, sizeof stack_};
    has_stack_ = set_signal_stack(&own, &earlier_stack_) == 0;
    // A fiber switch would leave the signal blocked.
    const signal_action action{on_signal, {}, with_details | on_own_stack | not_blocked, nullptr};
    for (int i = 0; i < count; ++i) set_signal_action(signals[i], &action, &earlier_[i]);
  }
  crash_catcher(const crash_catcher&) = delete;

  ~crash_catcher() {
    if (has_address_sanitizer()) return;
    restore();
    if (has_stack_) set_signal_stack(&earlier_stack_, nullptr);
  }

 private:
  static constexpr int count = 3;
  static constexpr int signals[count] = {segment_error, bus_error, arithmetic_error};

  static void restore() noexcept {
    for (int i = 0; i < count; ++i) set_signal_action(signals[i], &earlier_[i], nullptr);
  }

  static void on_signal(int number, signal_details* about, void*) noexcept {
    const bool was_sent = about->code <= 0;
    const crash what = number == arithmetic_error      ? crash::in_division
                       : about->code == sent_by_kernel ? crash::at_unknown_address
                                                       : crash::at_address;
    if (!was_sent) handle_(what, reinterpret_cast<std::uintptr_t>(about->address));
    restore();
    if (was_sent) send_own_signal(number);  // a real crash repeats when this handler returns
  }

  static inline void (*handle_)(crash, std::uintptr_t);
  static inline signal_action earlier_[count];
  alignas(16) static inline char stack_[65536];
  signal_stack earlier_stack_{};
  bool has_stack_ = false;
};

}  // namespace os
CUDA_ON_CPU_END
