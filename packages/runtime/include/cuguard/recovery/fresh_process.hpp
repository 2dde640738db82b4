// Runs a function in a new process, which can use the GPU even after this process has lost its context.
#pragma once

#include <cerrno>
#include <cstdlib>
#include <optional>
#include <string>
#include <type_traits>
#include <utility>

#include "../detail/owners/waits.hpp"
#include "../detail/recovery/fresh_child.hpp"
#include "outcome.hpp"

CUGUARD_DETAIL_BEGIN

namespace detail {

// Returns a failure unless a fresh process can run `work`: the calling module must contain `work`, and must have called
// serve_fresh_process (`is_served`). `origin` is any address in the calling module.
CUGUARD_DETAIL_API failure* check_can_run_in_child(const void* work, const void* origin, bool is_served,
                                                   source_location where) noexcept;

// Builds the error for a child process that sent neither a result nor a report. `exception` is the message of the
// exception that ended the child, or null. `seconds` is the time limit that it had.
CUGUARD_DETAIL_API error error_for_ending(const os::child_exit& ending, const char* exception, double seconds,
                                          source_location where);

}  // namespace detail

/// A program that uses fresh_process must call this first in main. In a normal run it returns at once. In a fresh
/// process it runs the requested function, sends the outcome to the parent, and exits without returning.
CUGUARD_DETAIL_MAY_FAIL void serve_fresh_process() {
  detail::serves_fresh_processes = true;
  std::FILE* const shared = detail::os::join_parent();
  if (!shared) return;
  detail::parent_file = new detail::os::shared_file(shared);
  detail::set_failure_listener(detail::reply_with_last_error);
  detail::parcel request(detail::parent_file->read_from(0));
#ifdef __cpp_exceptions
  detail::earlier_terminate_handler = std::set_terminate(detail::reply_and_terminate);
  try {
    detail::run_request(request);
  } catch (...) {
    detail::reply_with_exception();
  }
#else
  detail::run_request(request);
#endif
  std::exit(0);
}

/// Starts this program again and calls one function in the new process, which has a CUDA context of its own. That is
/// the only way to use the GPU after a fatal fault.
///
///   cuguard::serve_fresh_process();  // first in main
///   const auto outcome = cuguard::fresh_process(std::chrono::minutes(5)).run(solve, mesh);
///   if (!outcome) std::puts(outcome.error().what());
class fresh_process {
 public:
  /// Sets no time limit. No process starts until run() is called.
  fresh_process(source_location where = source_location::current()) noexcept : where_(where) {}

  /// Sets a time limit for each run, as a std::chrono duration. A process that exceeds it is killed, and its outcome is
  /// an error of kind `timeout`.
  template <class Duration, class = typename Duration::period, detail::if_deadline<Duration> = 0>
  explicit fresh_process(const Duration& limit, source_location where = source_location::current()) noexcept
      : seconds_(detail::seconds_until(limit)), where_(where) {}

  /// Calls `work(arguments...)` in a new process, and waits for it and for the GPU work that it leaves queued. The
  /// arguments and the result are copied, so each must be default-constructible plain data with no pointer in it, a
  /// std::string, or a std::vector of those.
  ///
  /// A failure in the new process is returned in the outcome. This function throws only if `work`, or the call of
  /// serve_fresh_process(), is not in the same module (executable or shared library) as this call.
  template <class Value, class... Parameters>
  [[nodiscard]] CUGUARD_DETAIL_MAY_FAIL outcome<Value> run(Value (*work)(Parameters...),
                                                           const std::decay_t<Parameters>&... arguments) const {
    static_assert(
        (detail::is_serializable<std::decay_t<Parameters>> && ...) &&
            (std::is_void_v<Value> || detail::is_serializable<std::conditional_t<std::is_void_v<Value>, int, Value>>),
        "a fresh process takes and gives plain data, std::string, or a std::vector of those, and no pointers");
    static_assert((!std::is_same_v<Parameters, std::decay_t<Parameters>&> && ...),
                  "a fresh process cannot change its parent's variables: return the result");
    detail::raise_if_failed(detail::check_can_run_in_child(reinterpret_cast<const void*>(work),
                                                           reinterpret_cast<const void*>(detail::code_origin()),
                                                           detail::serves_fresh_processes, where_));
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
  // Sends the request to a new process, and reads its replies.
  CUGUARD_DETAIL_LOCAL std::optional<error> exchange(const std::string& request, detail::parcel& value) const {
    detail::os::shared_file file(detail::os::open_shared_file());
    detail::os::child_exit ending;
    if (file.append(request)) {
      ending = detail::os::run_child(file.get(), seconds_);
    } else {
      ending.start_error = errno;
    }

    // The child may have sent several errors. Keep the first fatal one, since later ones only follow from it.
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
    if (failure) return failure;
    return detail::error_for_ending(ending, exception ? exception->c_str() : nullptr, seconds_, where_);
  }

  double seconds_ = 1e300;
  source_location where_;
};

CUGUARD_DETAIL_END
