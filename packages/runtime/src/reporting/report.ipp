// Implements `report`, which collects the message and the facts of a failure.
#pragma once

#include <cuguard/detail/os/run_interface.h>
#include <cuguard/detail/reporting/report_file.h>
#include <cstdarg>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <cuguard/detail/reporting/report.hpp>
#include <cuguard/failure/error.hpp>
#include <new>

#include "../base/text.ipp"
#include "../failure/exit_code.ipp"
#include "../record/record_head.ipp"

CUGUARD_DETAIL_COLD_BEGIN

// Adds a failure to the process's report file, if it has one. `delivery` is "raised", "returned" or "logged".
inline void write_to_file(const failure& found, const char* delivery) noexcept {
  const auto& [kind, entry, where] = found.head;
  const cuguard_detail_failure written = {kind_names[static_cast<int>(kind)],
                                          delivery,
                                          entry.fatal,
                                          entry.library,
                                          entry.code,
                                          entry.name,
                                          where.file,
                                          where.line,
                                          found.message,
                                          found.facts};
  cuguard_detail_write_report(&written);
}

inline report::report(const failure_head& asked) noexcept : failure_head(asked) {
  message_.may_grow_ = facts_.may_grow_ = true;
}

inline report::report(error_kind initial_kind, const status_entry& status, source_location noticed) noexcept
    : report(failure_head{initial_kind, status, noticed}) {
  // These kinds borrow a status that no call returned. They must not mark an earlier call that did return it as
  // handled.
  const bool is_borrowed =
      kind == error_kind::bad_argument || kind == error_kind::out_of_bounds || kind == error_kind::refused_update;
  if (status.code != 0 && !is_borrowed) cuguard_detail_mark_handled(status.library, status.code);
}

inline report::~report() {
  if (message_.characters_ != message_.own_) std::free(message_.characters_);
  if (facts_.characters_ != facts_.own_) std::free(facts_.characters_);
}

inline void report::line(const char* format, ...) noexcept {
  message_.add("%s", message_.empty() ? "cuguard: " : "\n  ");
  std::va_list arguments;
  va_start(arguments, format);
  message_.add_list(format, arguments);
  va_end(arguments);
}

inline void report::place(const char* label, source_location at) noexcept {
  line("%-9s %s:%d", label, at.file, at.line);
}

inline void report::fact(const char* name, const char* format, ...) noexcept {
  facts_.add("%s=", name);
  std::va_list arguments;
  va_start(arguments, format);
  facts_.add_list(format, arguments);
  va_end(arguments);
  facts_.add("%c", fact_end);
}

inline void report::append(const char* other_message, const char* other_facts) noexcept {
  message_.add("%s", other_message);
  facts_.add("%s", other_facts);
}

inline failure* report::finish() const noexcept {
  const std::size_t message_bytes = message_.length_ + 1, facts_bytes = facts_.length_ + 1;
  auto* const block = static_cast<char*>(std::malloc(sizeof(failure) + message_bytes + facts_bytes));
  if (!block) {
    std::fflush(stdout);
    log();
    std::abort();
  }
  char* const strings = block + sizeof(failure);
  std::memcpy(strings, message(), message_bytes);
  std::memcpy(strings + message_bytes, facts(), facts_bytes);
  return new (block) failure{*this, strings, strings + message_bytes, false};
}

inline void report::log() const noexcept {
  write_to_file({*this, message(), facts(), false}, "logged");
  if (entry.fatal) record_logged_loss();
  std::fprintf(stderr, "%s\n", message());
}

// Returns a sink to pass to one of the launch record's callbacks. What the callback reports is appended to `out`.
inline report_sink sink_into(report& out) noexcept {
  return {
      [](void* taker, const char* message, const char* facts) { static_cast<report*>(taker)->append(message, facts); },
      &out};
}

// Ends such a callback: passes its report to the caller's sink, and the report's kind to `asked`.
inline void send_report(const report& out, failure_head& asked, report_sink sink) noexcept {
  asked.kind = out.kind;
  sink.take(sink.taker, out.message(), out.facts());
}

CUGUARD_DETAIL_COLD_END
