#pragma once

#include <cstdarg>
#include <cstdio>

#include "error.hpp"
#include "last_words.hpp"
#include "text.hpp"

CUGUARD_DETAIL_BEGIN
namespace detail {

// One failure being put into words. It ends as an exception or, where nothing may throw, on standard error.
class report {
 public:
  CUGUARD_DETAIL_COLD report(error_kind initial_kind, cudaError_t code, source_location noticed) noexcept
      : kind(initial_kind), entry(look_up(code)), where(noticed) {}

  // Starts a line. The first is the headline.
  CUGUARD_DETAIL_PRINTF(2, 3) CUGUARD_DETAIL_COLD void line(const char* format, ...) noexcept {
    message_.add("%s", message_.empty() ? "cuguard: " : "\n  ");
    std::va_list arguments;
    va_start(arguments, format);
    message_.add_list(format, arguments);
    va_end(arguments);
  }

  // Starts a line that gives a place in the user's source.
  CUGUARD_DETAIL_COLD void place(const char* label, source_location at) noexcept {
    line("%-9s %s:%d", label, at.file, at.line);
  }

  // The text so far, to continue the current line.
  text& rest() noexcept { return message_; }

  CUGUARD_DETAIL_PRINTF(3, 4) CUGUARD_DETAIL_COLD void fact(const char* name, const char* format, ...) noexcept {
    facts_.add("%s=", name);
    std::va_list arguments;
    va_start(arguments, format);
    facts_.add_list(format, arguments);
    va_end(arguments);
    facts_.add("%c", fact_end);
  }

  [[noreturn]] CUGUARD_DETAIL_COLD void raise() const {
    const error failure(message_.c_str(), facts_.c_str(), kind, {"runtime", entry.code, entry.name}, where);
    if (!entry.fatal) throw failure;
    keep_last_words(message_.c_str());
    throw fatal_error(failure);
  }

  CUGUARD_DETAIL_COLD void log() const noexcept { std::fprintf(stderr, "%s\n", message_.c_str()); }

  error_kind kind;
  const status_entry entry;
  const source_location where;

 private:
  text message_;
  text facts_;
};

}  // namespace detail
CUGUARD_DETAIL_END
