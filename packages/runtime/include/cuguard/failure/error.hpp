#pragma once

#include <cstring>
#include <stdexcept>
#include <string>

#include "../base/source_location.hpp"
#include "error_kind.hpp"
#include "status.hpp"

CUGUARD_DETAIL_BEGIN

namespace detail {
struct error_access;

// Facts are stored as "name=value", each followed by this character.
constexpr char fact_end = '\x1e';
}  // namespace detail

/// The exception that cuguard throws. what() is the whole report, and the other members give its parts as data. Copying
/// an error never throws.
///
///   catch (const cuguard::error& failure) {
///     if (failure.kind() == cuguard::error_kind::refused_launch) log(failure.fact("kernel"));
///   }
class error : public std::runtime_error {
 public:
  /// What went wrong, as far as the evidence proves.
  error_kind kind() const noexcept { return kind_; }

  /// The kind as text, such as "out_of_bounds".
  const char* kind_name() const noexcept { return detail::kind_names[static_cast<int>(kind_)]; }

  /// The status that CUDA returned. For a failure that cuguard found by itself, it is the closest CUDA runtime status.
  const ::cuguard::status& status() const noexcept { return status_; }

  /// Whether the CUDA context is lost. Such a failure is thrown as a fatal_error.
  bool fatal() const noexcept { return fatal_; }

  /// The line at which the failure was noticed. For the line in a kernel at which a guard failed, see the facts "file"
  /// and "line".
  source_location location() const noexcept { return location_; }

  /// One value from the report, such as "kernel" or "limit". Empty if the report has none of that name.
  std::string fact(const char* name) const {
    const std::size_t length = std::strlen(name);
    const char* entry = facts_.what();
    while (const char* end = std::strchr(entry, detail::fact_end)) {
      if (std::strncmp(entry, name, length) == 0 && entry[length] == '=') {
        return std::string(entry + length + 1, static_cast<std::size_t>(end - entry) - length - 1);
      }
      entry = end + 1;
    }
    return {};
  }

  /// Calls `visit(name, value)` for every fact, with two std::string values.
  template <class Visit>
  void for_each_fact(Visit visit) const {
    const char* entry = facts_.what();
    while (const char* end = std::strchr(entry, detail::fact_end)) {
      const char* const equals = std::strchr(entry, '=');
      if (equals && equals < end) visit(std::string(entry, equals), std::string(equals + 1, end));
      entry = end + 1;
    }
  }

 private:
  friend struct detail::error_access;

  [[gnu::always_inline]] error(const char* message, const char* facts, error_kind kind, ::cuguard::status status,
                               source_location location, bool fatal)
      : std::runtime_error(message), facts_(facts), kind_(kind), status_(status), location_(location), fatal_(fatal) {}

  std::runtime_error facts_;  // used as a string whose copy cannot throw
  error_kind kind_;
  ::cuguard::status status_;
  source_location location_;
  bool fatal_;
};

namespace detail {

// Gives cuguard's own code access to the private constructors and fields of the error types.
struct error_access {
  template <class Error = error, class... Arguments>
  [[gnu::always_inline]] static Error make(const Arguments&... arguments) {
    return Error(arguments...);
  }

  static const char* facts_of(const error& failure) noexcept { return failure.facts_.what(); }
};

}  // namespace detail

CUGUARD_DETAIL_END

namespace cuguard {
/// The failure handler, which the program must define if it uses the handler policy. cuguard calls it in place of
/// throwing. It may throw or end the process. If it returns, the report is printed and the program aborts.
void on_failure(const error& failure);
}  // namespace cuguard
