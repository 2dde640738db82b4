// In a lost context every release fails, and some libraries, Thrust among them, then throw from a destructor. That
// terminates the program while a fatal_error is on its way up, so that nobody would see its report.
#pragma once

#include <cstdio>
#include <cstring>
#include <exception>

#include "../os/checks.hpp"
#include "error.hpp"

#ifdef CUGUARD_DETAIL_THROWS

CUGUARD_DETAIL_BEGIN
namespace detail {

CUGUARD_DETAIL_LOCAL const char* last_words = nullptr;
CUGUARD_DETAIL_LOCAL std::terminate_handler next_terminate_handler = nullptr;

CUGUARD_DETAIL_COLD void say_last_words() {
  // Every thread meets a lost context at once. A second one in the C++ runtime's handler would abort before it prints.
  cuguard_detail_lock(stderr);
  try {
    if (os::is_handling_exception()) throw;
    std::fprintf(stderr, "%s\n", last_words);
  } catch (const fatal_error&) {  // it is simply uncaught, and the next handler prints it
  } catch (...) {
    std::fprintf(stderr, "%s\n", last_words);
  }
  if (next_terminate_handler) next_terminate_handler();
}

// Has the first fatal report printed if the program terminates. A healthy program's handler is never touched.
CUGUARD_DETAIL_COLD void keep_last_words(const char* report) noexcept {
  cuguard_detail_lock(stderr);
  if (!__atomic_load_n(&last_words, __ATOMIC_ACQUIRE)) {
    const char* const copy = ::strdup(report);
    if (copy) next_terminate_handler = std::set_terminate(say_last_words);
    __atomic_store_n(&last_words, copy, __ATOMIC_RELEASE);
  }
  cuguard_detail_unlock(stderr);
}

}  // namespace detail
CUGUARD_DETAIL_END

#endif
