// Runs code as the process ends, and changes its exit code.
#pragma once

#include <cuguard/detail/os/process.h>

CUGUARD_DETAIL_BEGIN
namespace detail {

namespace os {

// The C library passes an exit handler the status too, although the C++ ABI does not declare that.
int add_exit_handler(void (*handler)(void*, int status), void* argument, void* module) noexcept __asm__("__cxa_atexit");
int add_quick_exit_handler(void (*handler)(void*, int status), void* module) noexcept __asm__("__cxa_at_quick_exit");
void exit_with(void* status, int) __asm__("exit");
extern char own_module __asm__("__dso_handle") __attribute__((visibility("hidden")));
static void start_thread_sanitizer() __attribute__((weakref("__tsan_init")));

}  // namespace os

}  // namespace detail
CUGUARD_DETAIL_END

CUGUARD_DETAIL_COLD_BEGIN

namespace os {

// The id of the process that loaded this module, which differs from the current id after a fork. It is 0 in code that
// runs before this file's initialiser.
inline const int loading_process = cuguard_detail_process_id();

// Runs `Action` at exit, or when this module is unloaded. Its argument says whether the process is known to be exiting
// with a code other than 0. An action that is added while the process exits still runs.
template <void (*Action)(bool is_failing) noexcept>
inline void run_at_exit() noexcept {
  // ThreadSanitizer wraps exit handlers, and does not pass the status on.
  const auto handler = [](void*, int status) { Action(!start_thread_sanitizer && (status & 255) != 0); };
  (void)add_exit_handler(handler, nullptr, &own_module);
}

template <void (*Action)(bool is_failing) noexcept>
inline void run_at_quick_exit() noexcept {
  (void)add_quick_exit_handler([](void*, int status) { Action((status & 255) != 0); }, &own_module);
}

// Makes the exit code 1, by registering exit itself as an exit handler, which stays valid after this module is
// unloaded. When glibc's exit is called from a handler, it runs the remaining handlers, flushes the streams, and ends
// with the new status.
inline void force_failing_exit() noexcept { (void)add_exit_handler(exit_with, reinterpret_cast<void*>(1), nullptr); }

}  // namespace os

CUGUARD_DETAIL_COLD_END
