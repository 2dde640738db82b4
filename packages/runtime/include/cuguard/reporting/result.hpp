#pragma once

#include "../detail/failure/failure.hpp"
#include "../failure/error.hpp"

CUGUARD_DETAIL_BEGIN

class result;

namespace detail {

// The error that a result holds.
struct returned_error;

// Takes ownership of a failure, adds it to the report file, and converts it to the error that a result holds.
CUGUARD_DETAIL_API returned_error* keep_error(failure* found);

// Gives the error, and notes that the program has seen it. Aborts if `held` is null.
CUGUARD_DETAIL_API const error& read_error(returned_error* held) noexcept;

// Frees the error. First it logs a lost context or a skipped access that the program has not been told about.
CUGUARD_DETAIL_API void drop_error(returned_error* held) noexcept;

// Wraps a failure in a result, which takes ownership of it. Null gives a success.
CUGUARD_DETAIL_LOCAL result result_of(failure* found);

}  // namespace detail

/// Success, or the error that a check would have raised. CUGUARD_TRY and try_launch give one, whatever the policy.
/// Move-only; a moved-from result is a success.
///
///   if (const cuguard::result made = CUGUARD_TRY(cudaMalloc(&memory, bytes)); !made) return made.error().what();
///
/// If it holds a lost context or a skipped access and error() was never called, its destructor logs the report.
class result {
 public:
  /// A success.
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

  /// Whether the operation succeeded, so that there is no error().
  bool ok() const noexcept { return error_ == nullptr; }
  explicit operator bool() const noexcept { return ok(); }

  /// The failure, which lives as long as this result. Aborts if there was none.
  const ::cuguard::error& error() const noexcept { return detail::read_error(error_); }

 private:
  friend result detail::result_of(detail::failure*);

  detail::returned_error* error_ = nullptr;
};

CUGUARD_DETAIL_LOCAL result detail::result_of(failure* found) {
  result made;
  if (found) made.error_ = keep_error(found);
  return made;
}

CUGUARD_DETAIL_END
