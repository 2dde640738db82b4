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

// Has `listener` called with each failure that may end this process before anything can catch the error.
CUGUARD_DETAIL_API void set_failure_listener(void (*listener)(const error&) noexcept) noexcept;

// Waits for the GPU work that the function has left behind, since its result counts only if that succeeds too.
CUGUARD_DETAIL_API failure* wait_for_remaining_work(source_location where) noexcept;

// A child may send several replies: `last_error` is a failure that may or may not turn out to end it.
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
// For the exception that is being handled.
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

// For one that leaves another thread, or a noexcept function.
CUGUARD_DETAIL_LOCAL void reply_and_terminate() {
  if (os::is_handling_exception()) reply_with_exception();
  if (earlier_terminate_handler) earlier_terminate_handler();
}
#endif

// Code is at another address in each run, but always as far from this function.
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

CUGUARD_DETAIL_MAY_FAIL void run_request(parcel& request) {
  const auto runner = reinterpret_cast<work_runner>(code_origin() + request.take<std::uintptr_t>());
  const std::uintptr_t function = code_origin() + request.take<std::uintptr_t>();
  const source_location where{keep_string(request.take<std::string>().c_str()), request.take<int>()};
  parcel value;
  runner(function, request, value);
  raise_if_failed(wait_for_remaining_work(where));
  reply(reply_kind::value, value.bytes);
}

}  // namespace detail
CUGUARD_DETAIL_END
