#pragma once

#include <cstdarg>
#include <cstdio>
#include <cstdlib>

#include "../base/text.hpp"
#include "../c/report_file.h"
#include "error.hpp"
#include "exit_code.hpp"
#include "last_words.hpp"

CUGUARD_DETAIL_BEGIN
namespace detail {

// Set in a fresh process, and given each failure that may end it before anything can catch that.
CUGUARD_DETAIL_LOCAL void (*tell_parent)(const error&) noexcept = nullptr;

// One failure being put into words. It ends as the policy says or, where nothing may fail, on standard error.
class report {
 public:
  CUGUARD_DETAIL_COLD report(error_kind initial_kind, const status_entry& status, source_location noticed) noexcept
      : kind(initial_kind), entry(status), where(noticed) {
    message_.may_grow_ = facts_.may_grow_ = true;
    // These kinds borrow a status that no call gave, so they say nothing of an earlier call that did give it.
    const bool is_borrowed =
        kind == error_kind::bad_argument || kind == error_kind::out_of_bounds || kind == error_kind::refused_update;
    if (status.code != 0 && !is_borrowed) cuguard_detail_note_handled(status.library, status.code);
  }

  CUGUARD_DETAIL_COLD ~report() {
    if (message_.characters_ != message_.own_) std::free(message_.characters_);
    if (facts_.characters_ != facts_.own_) std::free(facts_.characters_);
  }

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

  CUGUARD_DETAIL_TRIVIAL const char* message() const noexcept { return message_.c_str(); }
  CUGUARD_DETAIL_TRIVIAL const char* facts() const noexcept { return facts_.c_str(); }

  CUGUARD_DETAIL_COLD error to_error() const {
    return error(message(), facts(), kind, {entry.library, entry.code, entry.name}, where, entry.fatal);
  }

  // Adds this to the process's report file, if it has one.
  CUGUARD_DETAIL_COLD void file_as(const char* delivery) const noexcept {
    const cuguard_detail_failure failure = {kind_names[static_cast<int>(kind)],
                                            delivery,
                                            entry.fatal,
                                            entry.library,
                                            entry.code,
                                            entry.name,
                                            where.file,
                                            where.line,
                                            message(),
                                            facts()};
    cuguard_detail_write_report(&failure);
  }

  CUGUARD_DETAIL_RAISE void raise() const {
    file_as("raised");
    if (entry.fatal) note_delivered_loss();
#if defined(CUGUARD_DETAIL_THROWS)
    if (kind == error_kind::out_of_memory) throw out_of_memory_error(to_error());
    if (!entry.fatal) throw to_error();
    if (tell_parent) tell_parent(to_error());
    keep_last_words(message());
    throw fatal_error(to_error());
#else
    if (tell_parent) tell_parent(to_error());
#ifdef CUGUARD_DETAIL_HANDLES
    ::cuguard::on_failure(to_error());
#endif
    std::fflush(stdout);
    std::fprintf(stderr, "%s\n", message());
    std::abort();
#endif
  }

  CUGUARD_DETAIL_COLD void log() const noexcept {
    file_as("logged");
    if (entry.fatal) note_logged_loss();
    std::fprintf(stderr, "%s\n", message());
  }

  // For a report that another process made.
  static error error_from(const char* message, const char* facts, error_kind kind, status status, source_location where,
                          bool fatal) {
    return error(message, facts, kind, status, where, fatal);
  }
  static const char* facts_of(const error& failure) noexcept { return failure.facts_.what(); }

  error_kind kind;
  status_entry entry;
  const source_location where;
  unsigned long long bytes_asked = 0;  // by a failed allocation, if that is known
  bool asked_for_host_memory = false;

 private:
  text message_;
  text facts_;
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
