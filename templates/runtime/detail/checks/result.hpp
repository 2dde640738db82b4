#pragma once

#include <cstdio>
#include <cstdlib>

#include "report.hpp"

CUGUARD_DETAIL_BEGIN

class result;

namespace detail {
CUGUARD_DETAIL_COLD result result_of(const report& failure);
}

/// Success, or the error that a check would have raised. Move-only; a moved-from result is a success.
class result {
 public:
  result() noexcept = default;
  result(result&& other) noexcept : error_(other.error_) { other.error_ = nullptr; }
  ~result() { delete error_; }

  result& operator=(result other) noexcept {
    const ::cuguard::error* replaced = error_;
    error_ = other.error_;
    other.error_ = replaced;
    return *this;
  }

  bool ok() const noexcept { return error_ == nullptr; }
  explicit operator bool() const noexcept { return ok(); }

  /// The failure. Aborts if there was none.
  const ::cuguard::error& error() const noexcept {
    if (error_) return *error_;
    std::fputs("cuguard: error() was called on a result that holds none\n", stderr);
    std::abort();
  }

 private:
  friend result detail::result_of(const detail::report&);

  const ::cuguard::error* error_ = nullptr;
};

CUGUARD_DETAIL_COLD result detail::result_of(const report& failure) {
  failure.file_as("returned");
  if (failure.entry.fatal) note_delivered_loss();
  result made;
  made.error_ = new error(failure.to_error());
  return made;
}

CUGUARD_DETAIL_END
