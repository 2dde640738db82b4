#pragma once

#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <optional>
#include <string>
#include <type_traits>
#include <utility>

#include "../os/own_file.hpp"
#include "../owners/waits.hpp"
#include "fresh_child.hpp"

CUGUARD_DETAIL_BEGIN

/// What a function in a fresh process returned, or the error that ended it.
template <class Value>
class outcome {
 public:
  bool ok() const noexcept { return !error_; }
  explicit operator bool() const noexcept { return ok(); }

  /// The failure. Aborts if there was none. Its fatal() is about the fresh process's context, not this one's.
  const ::cuguard::error& error() const noexcept {
    if (error_) return *error_;
    std::fputs("cuguard: error() was called on an outcome that holds none\n", stderr);
    std::abort();
  }

  /// The function's result. Prints the report and aborts if there is none.
  template <class Result = Value>
  const Result& value() const& noexcept {
    if (!error_) return value_;
    std::fprintf(stderr, "%s\n", error_->what());
    std::abort();
  }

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

/// Runs a function in a new run of this program, which has a CUDA context of its own. That is the only way to go on
/// after a fatal fault. main must call serve_fresh_process().
class fresh_process {
 public:
  fresh_process(source_location where = source_location::current()) noexcept : where_(where) {}

  /// Each run is killed once it has taken `limit`, a std::chrono duration.
  template <class Duration, class = typename Duration::period, detail::if_deadline<Duration> = 0>
  explicit fresh_process(const Duration& limit, source_location where = source_location::current()) noexcept
      : seconds_(detail::seconds_until(limit)), where_(where) {}

  /// Calls `work(arguments...)` there, and waits. Each argument and the result must be plain data with no pointer in
  /// it, a std::string, or a std::vector of those. `work` must be in the same executable or library as this call.
  template <class Value, class... Parameters>
  [[nodiscard]] CUGUARD_DETAIL_MAY_FAIL CUGUARD_DETAIL_LOCAL outcome<Value> run(
      Value (*work)(Parameters...), const std::decay_t<Parameters>&... arguments) const {
    static_assert(
        (detail::can_travel<std::decay_t<Parameters>> && ...) &&
            (std::is_void_v<Value> || detail::can_travel<std::conditional_t<std::is_void_v<Value>, int, Value>>),
        "a fresh process takes and gives plain data, std::string, or a std::vector of those, and no pointers");
    static_assert((!std::is_same_v<Parameters, std::decay_t<Parameters>&> && ...),
                  "a fresh process cannot change its parent's variables: return the result");
    require_reachable(reinterpret_cast<const void*>(work));
    detail::parcel request;
    request.put(reinterpret_cast<std::uintptr_t>(&detail::run_work<Value, Parameters...>) - detail::code_origin());
    request.put(reinterpret_cast<std::uintptr_t>(work) - detail::code_origin());
    request.put(std::string(where_.file)).put(where_.line);
    (request.put(arguments), ...);

    outcome<Value> made;
    detail::parcel value;
    made.error_ = exchange(request.bytes, value);
    if constexpr (!std::is_void_v<Value>) {
      if (made.ok()) made.value_ = value.take<Value>();
    }
    return made;
  }

 private:
  CUGUARD_DETAIL_MAY_FAIL CUGUARD_DETAIL_COLD void require_reachable(const void* work) const {
    detail::text own, its;
    detail::os::add_file_of(reinterpret_cast<const void*>(detail::code_origin()), own);
    detail::os::add_file_of(work, its);
    if (detail::serves_fresh_processes && std::strcmp(own.c_str(), its.c_str()) == 0) return;
    detail::report out(error_kind::bad_argument, detail::look_up(cudaErrorInvalidValue), where_);
    out.line(detail::serves_fresh_processes
                 ? "a fresh process can only run a function of the executable or library that starts it"
                 : "main must first call cuguard::serve_fresh_process(), in the executable or library that starts a "
                   "fresh process");
    detail::raise_refusal(out);
  }

  CUGUARD_DETAIL_LOCAL std::optional<error> exchange(const std::string& request, detail::parcel& value) const {
    detail::os::shared_file file;
    detail::os::child_ending ending;
    if (file.append(request)) {
      ending = detail::os::run_child(detail::os::program_name(), file, seconds_);
    } else {
      ending.start_error = errno;
    }

    // The first fatal error outranks whatever followed from it.
    detail::parcel replies(file.read_from(request.size()));
    std::optional<error> failure;
    std::optional<std::string> exception;
    for (;;) {
      const auto kind = replies.take<detail::reply_kind>();
      detail::parcel body(replies.take<std::string>());
      if (!replies.is_whole) break;
      if (kind == detail::reply_kind::value) {
        value = std::move(body);
        return std::nullopt;
      }
      if (kind == detail::reply_kind::exception) exception = body.bytes;
      if (kind != detail::reply_kind::exception && !(failure && failure->fatal())) failure = body.take_error();
    }
    return failure ? failure : describe_ending(ending, exception);
  }

  CUGUARD_DETAIL_COLD error describe_ending(const detail::os::child_ending& ending,
                                            const std::optional<std::string>& exception) const {
    const bool is_late = ending.was_late && !exception;
    detail::report out(is_late ? error_kind::timeout : error_kind::failed_process,
                       detail::look_up(is_late ? cudaErrorNotReady : cudaErrorUnknown), where_);
    if (ending.start_error) {
      out.line("a fresh process could not be started: %s", std::strerror(ending.start_error));
    } else if (exception) {
      out.line("a fresh process ended with an exception: %s", exception->c_str());
      out.fact("exception", "%s", exception->c_str());
    } else if (is_late) {
      out.line("a fresh process did not finish within %.3g s, and was killed", seconds_ > 0 ? seconds_ : 0);
      out.fact("seconds", "%.9g", seconds_);
    } else if (ending.signal) {
      out.line("a fresh process was ended by signal %d (%s)", ending.signal, detail::os::signal_name(ending.signal));
      out.fact("signal", "%d", ending.signal);
    } else {
      out.line("a fresh process exited before its function returned");
      if (ending.exit_code >= 0) out.rest().add(", with code %d", ending.exit_code);
      if (ending.exit_code >= 0) out.fact("exit_code", "%d", ending.exit_code);
    }
    out.place("at", where_);
    out.file_as("returned");
    return out.to_error();
  }

  double seconds_ = 1e300;
  source_location where_;
};

CUGUARD_DETAIL_END
