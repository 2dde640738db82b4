#pragma once

#include <cstdarg>
#include <cstdio>
#include <cstdlib>

#include "error.hpp"
#include "last_words.hpp"
#include "text.hpp"

CUGUARD_DETAIL_BEGIN
namespace detail {

// One failure being put into words. It ends as the policy says or, where nothing may fail, on standard error.
class report {
 public:
  CUGUARD_DETAIL_COLD report(error_kind initial_kind, const status_entry& status, source_location noticed) noexcept
      : kind(initial_kind), entry(status), where(noticed) {}
  report(const report&) = delete;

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
  CUGUARD_DETAIL_TRIVIAL text& rest() noexcept { return message_; }

  CUGUARD_DETAIL_PRINTF(3, 4) CUGUARD_DETAIL_COLD void fact(const char* name, const char* format, ...) noexcept {
    facts_.add("%s=", name);
    std::va_list arguments;
    va_start(arguments, format);
    facts_.add_list(format, arguments);
    va_end(arguments);
    facts_.add("%c", fact_end);
  }

  const char* message() const noexcept { return message_.c_str(); }
  const char* facts() const noexcept { return facts_.c_str(); }

  // For a report that outgrows its own storage. The strings must outlive it, and nothing can be added afterwards.
  void finish_with(const char* whole_message, const char* whole_facts) noexcept {
    whole_message_ = whole_message;
    whole_facts_ = whole_facts;
  }

  CUGUARD_DETAIL_COLD error to_error() const {
    return error(whole_message_, whole_facts_, kind, {entry.library, entry.code, entry.name}, where, entry.fatal);
  }

  CUGUARD_DETAIL_RAISE void raise() const {
#if defined(CUGUARD_DETAIL_THROWS)
    if (!entry.fatal) throw to_error();
    keep_last_words(whole_message_);
    throw fatal_error(to_error());
#else
#ifdef CUGUARD_DETAIL_HANDLES
    ::cuguard::on_failure(to_error());
#endif
    std::fflush(stdout);
    log();
    std::abort();
#endif
  }

  CUGUARD_DETAIL_COLD void log() const noexcept { std::fprintf(stderr, "%s\n", whole_message_); }

  error_kind kind;
  const status_entry entry;
  const source_location where;

 private:
  text message_;
  text facts_;
  const char* whole_message_ = message_.c_str();
  const char* whole_facts_ = facts_.c_str();
};

struct argument;

// What a generated function knows of a failed call, beyond its name. Plain checks do not compile `describe`.
struct call_details {
  void (*describe)(report&, const call_details&) noexcept;
  const argument* begin;
  const argument* end;
  void* subject;  // a handle that the library can be asked about, or null
};

}  // namespace detail
CUGUARD_DETAIL_END
