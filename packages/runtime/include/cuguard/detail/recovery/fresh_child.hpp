// What a fresh process does: run the one function that its parent asked for, reply, and exit.
#pragma once

#include <cstdint>
#include <exception>
#include <string>
#include <tuple>
#include <type_traits>

#include "../os/child_process.hpp"
#include "../os/exceptions.hpp"
#include "../reporting/raise.hpp"
#include "parcel.hpp"

CUGUARD_DETAIL_BEGIN
namespace detail {

// Registers `listener` to be called with each failure that may end this process before anything can catch the error.
CUGUARD_DETAIL_API void set_failure_listener(void (*listener)(const error&) noexcept) noexcept;

// Waits for the GPU work that the function left queued. The function's result counts only if that work succeeds too.
CUGUARD_DETAIL_API failure* wait_for_remaining_work(source_location where) noexcept;

// The kinds of message that a child sends to its parent. It may send several: `last_error` is sent as soon as a failure
// is raised, in case that failure ends the child.
enum class reply_kind : char { none, value, error, last_error, exception };

CUGUARD_DETAIL_LOCAL bool serves_fresh_processes = false;
CUGUARD_DETAIL_LOCAL os::shared_file* parent_file = nullptr;

CUGUARD_DETAIL_LOCAL void reply(reply_kind kind, const std::string& bytes) {
  parent_file->append(parcel().put(kind).put(bytes).bytes);
}

CUGUARD_DETAIL_LOCAL void reply_with_last_error(const error& failure) noexcept {
  reply(reply_kind::last_error, parcel().put_error(failure).bytes);
}

#ifdef __cpp_exceptions
// Sends the exception that is being handled to the parent.
CUGUARD_DETAIL_LOCAL void reply_with_exception() {
  try {
    throw;
  } catch (const error& failure) {
    reply(reply_kind::error, parcel().put_error(failure).bytes);
  } catch (const std::exception& failure) {
    reply(reply_kind::exception, failure.what());
  } catch (...) {
    reply(reply_kind::exception, "one that is not a std::exception");
  }
}

CUGUARD_DETAIL_LOCAL std::terminate_handler earlier_terminate_handler = nullptr;

// The child's terminate handler. It reports an exception that escapes from another thread or a noexcept function.
CUGUARD_DETAIL_LOCAL void reply_and_terminate() {
  if (os::is_handling_exception()) reply_with_exception();
  if (earlier_terminate_handler) earlier_terminate_handler();
}
#endif

// A fixed point in this module's code. Addresses change from run to run, so functions are sent as offsets from it.
CUGUARD_DETAIL_LOCAL std::uintptr_t code_origin() noexcept { return reinterpret_cast<std::uintptr_t>(&reply); }

// Unpacks the arguments of a function of one type, calls it, and packs its result.
using work_runner = void (*)(std::uintptr_t function, parcel& arguments, parcel& value);

template <class Value, class... Parameters>
CUGUARD_DETAIL_LOCAL void run_work(std::uintptr_t function, [[maybe_unused]] parcel& arguments,
                                   [[maybe_unused]] parcel& value) {
  const auto work = reinterpret_cast<Value (*)(Parameters...)>(function);
  std::tuple<std::decay_t<Parameters>...> given{arguments.take<std::decay_t<Parameters>>()...};
  if constexpr (std::is_void_v<Value>) {
    std::apply(work, std::move(given));
  } else {
    value.put(std::apply(work, std::move(given)));
  }
}

// Runs the function that the parent's request names, and replies with its result.
CUGUARD_DETAIL_MAY_FAIL void run_request(parcel& request) {
  const auto runner = reinterpret_cast<work_runner>(code_origin() + request.take<std::uintptr_t>());
  const std::uintptr_t function = code_origin() + request.take<std::uintptr_t>();
  const source_location where{intern_string(request.take<std::string>().c_str()), request.take<int>()};
  parcel value;
  runner(function, request, value);
  raise_if_failed(wait_for_remaining_work(where));
  reply(reply_kind::value, value.bytes);
}

}  // namespace detail
CUGUARD_DETAIL_END
