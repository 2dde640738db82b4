#pragma once

#include <cstdio>
#include <cstdlib>

#include "report.hpp"

CUGUARD_DETAIL_BEGIN

class result;

namespace detail {

// A lost context or a skipped access comes from earlier work, so a program that only tests a result, or discards it,
// has not learnt of that. Such an error is logged unless it was read.
struct returned_error {
  error failure;
  bool is_skip;
  bool was_read;
};

CUGUARD_DETAIL_COLD const error& read_error(returned_error& held) noexcept {
  __atomic_store_n(&held.was_read, true, __ATOMIC_RELAXED);
  if (held.failure.fatal()) note_delivered_loss();
  return held.failure;
}

CUGUARD_DETAIL_COLD void drop_error(returned_error* held) noexcept {
  if (!held->was_read && (held->is_skip || (held->failure.fatal() && !is_loss_known()))) {
    std::fprintf(stderr, "%s\n  The program got this in a result, and never read its error().\n", held->failure.what());
    held->is_skip ? note_logged_skip() : note_logged_loss();
  }
  delete held;
}

CUGUARD_DETAIL_COLD result result_of(const report& failure, bool is_skip = false);

}  // namespace detail

/// Success, or the error that a check would have raised. Move-only; a moved-from result is a success.
class result {
 public:
  result() noexcept = default;
  result(result&& other) noexcept : error_(other.error_) { other.error_ = nullptr; }
  ~result() {
    if (error_) detail::drop_error(error_);
  }

  result& operator=(result other) noexcept {
    detail::returned_error* const replaced = error_;
    error_ = other.error_;
    other.error_ = replaced;
    return *this;
  }

  bool ok() const noexcept { return error_ == nullptr; }
  explicit operator bool() const noexcept { return ok(); }

  /// The failure. Aborts if there was none.
  const ::cuguard::error& error() const noexcept {
    if (error_) return detail::read_error(*error_);
    std::fputs("cuguard: error() was called on a result that holds none\n", stderr);
    std::abort();
  }

 private:
  friend result detail::result_of(const detail::report&, bool);

  detail::returned_error* error_ = nullptr;
};

CUGUARD_DETAIL_COLD result detail::result_of(const report& failure, bool is_skip) {
  failure.file_as("returned");
  result made;
  made.error_ = new returned_error{failure.to_error(), is_skip, false};
  return made;
}

CUGUARD_DETAIL_END
