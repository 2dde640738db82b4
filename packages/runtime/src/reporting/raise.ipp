// Delivers a failure as the policy says: by throwing, through a handler, or by aborting.
#pragma once

#include <cstdio>
#include <cstdlib>
#include <cuguard/detail/reporting/raise.hpp>

#include "report.ipp"
#include "terminate_handler.ipp"

CUGUARD_DETAIL_COLD_BEGIN

// Set only in a fresh process, to pass errors to its parent. It is called early, with each failure that may end the
// process before anything can catch the error.
inline void (*notify_parent)(const error&) noexcept = nullptr;

// Converts a failure to an error, and frees the failure.
inline error to_error(failure* found) {
  const struct owned {
    ~owned() { std::free(block); }
    failure* block;
  } freed{found};
  const auto& [kind, entry, where] = found->head;
  return error_access::make(found->message, found->facts, kind, status{entry.library, entry.code, entry.name}, where,
                            entry.fatal);
}

// Writes a failure to the report file. If it is a lost context, also records that the program has been told.
inline void record_raised(const failure& found) noexcept {
  write_to_file(found, "raised");
  if (found.head.entry.fatal) record_delivered_loss();
}

#ifdef __cpp_exceptions
inline void throw_failure(failure* found) {
  record_raised(*found);
  const error thrown = to_error(found);
  if (thrown.kind() == error_kind::out_of_memory) throw error_access::make<out_of_memory_error>(thrown);
  if (!thrown.fatal()) throw thrown;
  if (notify_parent) notify_parent(thrown);
  print_if_terminated(thrown.what());
  throw error_access::make<fatal_error>(thrown);
}
#endif

inline error error_for_handler(failure* found) {
  record_raised(*found);
  const error handled = to_error(found);
  if (notify_parent) notify_parent(handled);
  return handled;
}

inline void abort_with_message(const char* message) noexcept {
  std::fflush(stdout);
  std::fprintf(stderr, "%s\n", message);
  std::abort();
}

inline void abort_with_failure(failure* found) noexcept {
  if (notify_parent) abort_with_message(error_for_handler(found).what());
  record_raised(*found);
  abort_with_message(found->message);
}

CUGUARD_DETAIL_COLD_END
