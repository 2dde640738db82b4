#pragma once

#include <cstdio>
#include <cstdlib>
#include <optional>
#include <type_traits>
#include <utility>

#include "../failure/error.hpp"

CUGUARD_DETAIL_BEGIN

/// The result of fresh_process::run: the value that the function returned, or the error that ended it.
template <class Value>
class outcome {
 public:
  /// Whether the function succeeded, so that there is a value() and no error().
  bool ok() const noexcept { return !error_; }
  explicit operator bool() const noexcept { return ok(); }

  /// The failure. Aborts if there was none. Its fatal() is about the fresh process's context, not this one's.
  const ::cuguard::error& error() const noexcept {
    if (error_) return *error_;
    std::fputs("cuguard: error() was called on an outcome that holds none\n", stderr);
    std::abort();
  }

  /// The function's result. If the function failed, this prints the report and aborts, whatever the policy. An
  /// outcome<void> has no value().
  template <class Result = Value>
  const Result& value() const& noexcept {
    if (!error_) return value_;
    std::fprintf(stderr, "%s\n", error_->what());
    std::abort();
  }

  /// Moves the result out of a temporary outcome. It aborts as the other overload does.
  template <class Result = Value>
  Result value() && {
    value<Result>();
    return std::move(value_);
  }

 private:
  friend class fresh_process;

  std::optional<::cuguard::error> error_;
  std::conditional_t<std::is_void_v<Value>, bool, Value> value_{};
};

CUGUARD_DETAIL_END
