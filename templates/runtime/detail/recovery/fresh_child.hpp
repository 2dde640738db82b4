// What a fresh process does: run the one function that its parent asked for, reply, and exit.
#pragma once

#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <exception>
#include <string>
#include <tuple>
#include <type_traits>

#include "../checks/pending_error.hpp"
#include "../os/child_process.hpp"
#include "../os/driver.hpp"
#include "parcel.hpp"

CUGUARD_DETAIL_BEGIN
namespace detail {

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

CUGUARD_DETAIL_MAY_FAIL CUGUARD_DETAIL_LOCAL void run_request(parcel& request) {
  const auto runner = reinterpret_cast<work_runner>(code_origin() + request.take<std::uintptr_t>());
  const std::uintptr_t function = code_origin() + request.take<std::uintptr_t>();
  const source_location where{keep_string(request.take<std::string>()), request.take<int>()};
  parcel value;
  runner(function, request, value);
  // A result counts only if the work that it left behind succeeds too.
  std::size_t free_bytes = 0, total_bytes = 0;
  const int state = os::ask_free_memory(free_bytes, total_bytes);
  if (state == cudaSuccess || find_status("runtime", runtime_statuses, state).fatal) {
    check_wait(cudaDeviceSynchronize(), "the wait at the end of the fresh process", where);
  }
  reply(reply_kind::value, value.bytes);
}

}  // namespace detail

/// Call this first in main, in a program that uses fresh_process. It returns at once, except in a fresh process, where
/// it runs the work and exits.
CUGUARD_DETAIL_MAY_FAIL CUGUARD_DETAIL_LOCAL void serve_fresh_process() {
  detail::serves_fresh_processes = true;
  const int descriptor = detail::os::join_parent();
  if (descriptor < 0) return;
  detail::parent_file = new detail::os::shared_file(descriptor);
  detail::tell_parent = detail::reply_with_last_error;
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

CUGUARD_DETAIL_END
