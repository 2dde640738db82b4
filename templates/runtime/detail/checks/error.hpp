#pragma once

#include <cstring>
#include <stdexcept>
#include <string>

#include "../base/source_location.hpp"
#include "status.hpp"

CUGUARD_DETAIL_BEGIN

namespace detail {
class report;

// Facts are stored as "name=value", each followed by this character.
constexpr char fact_end = '\x1e';
}  // namespace detail

/// What went wrong, as far as the evidence proves. Later versions may add kinds.
enum class error_kind {
  failed_call,         ///< the checked call itself failed
  pending_error,       ///< an earlier call failed, and nothing checked it
  refused_launch,      ///< a kernel never started
  bad_argument,        ///< cuguard refused the request before it reached CUDA
  out_of_bounds,       ///< a guard caught a bad index
  device_fault,        ///< GPU work failed, and no guard recorded why
  no_driver,           ///< no NVIDIA driver could be loaded
  old_driver,          ///< the driver is older than this program needs
  no_device,           ///< the driver shows no GPU, or is only the toolkit's stub
  out_of_memory,       ///< an allocation failed; thrown as an out_of_memory_error
  forked_process,      ///< CUDA cannot start in this process, which is a fork
  invalid_capture,     ///< another call invalidated a capture
  refused_update,      ///< an executable graph cannot take a change
  timeout,             ///< a deadline passed
  failed_process,      ///< a fresh process ended with neither a result nor a report
  invalid_view,        ///< a guard found that a view's shape, pitch or alignment does not suit its memory
  failed_requirement,  ///< the condition of a cuguard::require was false
  divergent_barrier,   ///< on the CPU backend, only some threads came to a barrier or a warp's operation
};

namespace detail {
constexpr const char* kind_names[] = {
    "failed_call",    "pending_error", "refused_launch", "bad_argument",  "out_of_bounds",      "device_fault",
    "no_driver",      "old_driver",    "no_device",      "out_of_memory", "forked_process",     "invalid_capture",
    "refused_update", "timeout",       "failed_process", "invalid_view",  "failed_requirement", "divergent_barrier"};
static_assert(sizeof kind_names / sizeof *kind_names == static_cast<int>(error_kind::divergent_barrier) + 1);
}  // namespace detail

/// A failure. what() is the whole report.
class error : public std::runtime_error {
 public:
  error_kind kind() const noexcept { return kind_; }
  const char* kind_name() const noexcept { return detail::kind_names[static_cast<int>(kind_)]; }
  const ::cuguard::status& status() const noexcept { return status_; }

  /// Whether the CUDA context is lost. Such a failure is thrown as a fatal_error.
  bool fatal() const noexcept { return fatal_; }

  /// Where the failure was noticed. A kernel's fault comes from elsewhere: see the facts "file" and "line".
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
  friend class detail::report;

  CUGUARD_DETAIL_TRIVIAL error(const char* message, const char* facts, error_kind kind, ::cuguard::status status,
                               source_location location, bool fatal)
      : std::runtime_error(message), facts_(facts), kind_(kind), status_(status), location_(location), fatal_(fatal) {}

  std::runtime_error facts_;  // used as a string whose copy cannot throw
  error_kind kind_;
  ::cuguard::status status_;
  source_location location_;
  bool fatal_;
};

/// A failure that took the CUDA context with it. Only a new process can use the GPU again.
class fatal_error : public error {
  friend class detail::report;

  CUGUARD_DETAIL_TRIVIAL explicit fatal_error(const error& cause) noexcept : error(cause) {}
};

/// An allocation failed. The program can free something, or ask for less, and go on.
class out_of_memory_error : public error {
  friend class detail::report;

  CUGUARD_DETAIL_TRIVIAL explicit out_of_memory_error(const error& cause) noexcept : error(cause) {}
};

CUGUARD_DETAIL_END

namespace cuguard {
/// The program defines this under the handler policy. If it returns, the report is printed and the program aborts.
void on_failure(const error& failure);
}  // namespace cuguard
