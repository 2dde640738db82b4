// Holds the error inside a `result`, and logs a lost context or a skipped access that the program never read.
#pragma once

#include <cstdio>
#include <cstdlib>
#include <cuguard/reporting/result.hpp>

#include "raise.ipp"

CUGUARD_DETAIL_BEGIN
namespace detail {

// The error that a result holds. A lost context or a skipped access comes from earlier work, so a program that only
// tests the result, or discards it, has not learnt of that. Such an error is logged unless it was read.
struct returned_error {
  error value;
  bool is_skip;
  bool was_read;
};

}  // namespace detail
CUGUARD_DETAIL_END

CUGUARD_DETAIL_COLD_BEGIN

inline returned_error* keep_error(failure* found) {
  write_to_file(*found, "returned");
  const bool is_skip = found->is_skip;
  return new returned_error{to_error(found), is_skip, false};
}

inline const error& read_error(returned_error* held) noexcept {
  if (!held) {
    std::fputs("cuguard: error() was called on a result that holds none\n", stderr);
    std::abort();
  }
  __atomic_store_n(&held->was_read, true, __ATOMIC_RELAXED);
  if (held->value.fatal()) record_delivered_loss();
  return held->value;
}

inline void drop_error(returned_error* held) noexcept {
  if (!held->was_read && (held->is_skip || (held->value.fatal() && !is_loss_known()))) {
    std::fprintf(stderr, "%s\n  The program got this in a result, and never read its error().\n", held->value.what());
    held->is_skip ? record_logged_skip() : record_logged_loss();
  }
  delete held;
}

CUGUARD_DETAIL_COLD_END
