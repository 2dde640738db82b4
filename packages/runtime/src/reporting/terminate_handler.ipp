// Prints the report of a fatal error if the program terminates before catching it. In a lost context every release
// fails, and some libraries, Thrust among them, then throw from a destructor. That terminates the program while a
// fatal_error is unwinding the stack, and nobody would see its report.
#pragma once

#include <cuguard/detail/os/process.h>
#include <cstdio>
#include <cstring>
#include <cuguard/failure/fatal_error.hpp>
#include <exception>

#include "../os/exceptions.ipp"

#ifdef __cpp_exceptions

CUGUARD_DETAIL_COLD_BEGIN

inline const char* first_fatal_report = nullptr;
inline std::terminate_handler next_terminate_handler = nullptr;

inline void on_terminate() {
  // Every thread meets a lost context at once. The lock is never released, since a second thread that entered the C++
  // runtime's handler would abort before the first had printed.
  cuguard_detail_lock(stderr);
  try {
    if (os::is_handling_exception()) throw;
    std::fprintf(stderr, "%s\n", first_fatal_report);
  } catch (const fatal_error&) {  // it is simply uncaught, and the next handler prints it
  } catch (...) {
    std::fprintf(stderr, "%s\n", first_fatal_report);
  }
  if (next_terminate_handler) next_terminate_handler();
}

// Keeps the first fatal report, and installs on_terminate to print it. A healthy program's handler is never touched.
inline void print_if_terminated(const char* report) noexcept {
  cuguard_detail_lock(stderr);
  if (!__atomic_load_n(&first_fatal_report, __ATOMIC_ACQUIRE)) {
    const char* const copy = ::strdup(report);
    if (copy) next_terminate_handler = std::set_terminate(on_terminate);
    __atomic_store_n(&first_fatal_report, copy, __ATOMIC_RELEASE);
  }
  cuguard_detail_unlock(stderr);
}

CUGUARD_DETAIL_COLD_END

#endif
