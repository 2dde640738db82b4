// In a lost context every release fails, and some libraries, Thrust among them, then throw from a destructor. That
// terminates the program while a fatal_error is on its way up, so that nobody would see its report.
#pragma once

#include <cstdio>
#include <exception>

#include "error.hpp"
#include "os/checks.hpp"
#include "text.hpp"

#ifdef CUGUARD_DETAIL_THROWS

CUGUARD_DETAIL_BEGIN
namespace detail {

CUGUARD_DETAIL_LOCAL char last_words[text::capacity] = {};
CUGUARD_DETAIL_LOCAL bool has_last_words = false;
CUGUARD_DETAIL_LOCAL std::terminate_handler next_terminate_handler = nullptr;

CUGUARD_DETAIL_COLD void say_last_words() {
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
  if (__atomic_exchange_n(&has_last_words, true, __ATOMIC_RELAXED)) return;
  std::snprintf(last_words, sizeof last_words, "%s", report);
  next_terminate_handler = std::set_terminate(say_last_words);
}

}  // namespace detail
CUGUARD_DETAIL_END

#endif
