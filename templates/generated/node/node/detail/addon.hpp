// The addon's one function, which runs a call on Node's thread pool.
#pragma once

#include <cstring>
#include <exception>
#include <memory>
#include <mutex>
#include <set>
#include <string>

#include "call.hpp"
#include "values.hpp"

CUGUARD_DETAIL_BEGIN
namespace detail::node {

struct job {
  explicit job(napi_env owner) : env(owner) {}
  job(const job&) = delete;
  ~job() {
    if (buffers) napi_delete_reference(env, buffers);
    if (work) napi_delete_async_work(env, work);
  }

  const napi_env env;
  const binding* kernel = nullptr;
  request asked{};
  napi_ref buffers = nullptr;  // keeps the arguments' memory alive
  napi_async_work work = nullptr;
  napi_deferred promise = nullptr;
  std::exception_ptr failure;
};

// The launch record holds on to a caller's file name, and may be read at exit.
inline const char* keep_for_good(std::string name) {
  static std::mutex lock;
  static auto& names = *new std::set<std::string>;
  const std::lock_guard<std::mutex> locked(lock);
  return names.insert(std::move(name)).first->c_str();
}

inline const binding* find_binding(const binding* bindings, const std::string& signature) {
  for (; bindings->signature; ++bindings) {
    if (signature == bindings->signature) return bindings;
  }
  throw std::runtime_error("the addon has no kernel " + signature + ". Build it and its TypeScript again.");
}

inline request read_request(napi_env env, napi_value file, napi_value numbers, napi_value buffers) {
  request asked{};
  void* packed = nullptr;
  const std::size_t count = ask<std::uint32_t>(napi_get_array_length, env, buffers);
  if (ask<std::size_t>(napi_get_arraybuffer_info, env, numbers, &packed) !=
      sizeof(launch_numbers) + count * sizeof(extents)) {
    throw std::runtime_error("the addon and its TypeScript are from different versions of cuguard. Build both again.");
  }
  std::memcpy(&asked.numbers, packed, sizeof(launch_numbers));
  asked.where = {keep_for_good(string_of(env, file)), static_cast<int>(asked.numbers.line)};
  for (std::uint32_t index = 0; index < count; ++index) {
    host_argument& each = asked.arguments.emplace_back();
    const napi_value buffer = ask(napi_get_element, env, buffers, index);
    each.bytes = ask<std::size_t>(napi_get_arraybuffer_info, env, buffer, &each.data);
    std::memcpy(&each.shape, static_cast<char*>(packed) + sizeof(launch_numbers) + index * sizeof(extents),
                sizeof(extents));
  }
  return asked;
}

inline void run_job(napi_env, void* data) noexcept {
  job& self = *static_cast<job*>(data);
  try {
    call running(self.asked);
    self.kernel->launch(running);
    running.finish();
  } catch (...) {
    self.failure = std::current_exception();
  }
}

inline napi_value report_of(const job& ended) {
  try {
    if (ended.failure) std::rethrow_exception(ended.failure);
    return ask(napi_get_undefined, ended.env);
  } catch (const error& failure) {
    return make(ended.env, failure);
  }
}

inline void end_job(napi_env env, napi_status, void* data) noexcept {
  const std::unique_ptr<job> self(static_cast<job*>(data));
  try {
    must(napi_resolve_deferred(env, self->promise, report_of(*self)));
  } catch (const std::exception& other) {
    // These fail only while a worker thread is ending, when nobody waits for the promise.
    napi_value message = nullptr, reason = nullptr;
    napi_create_string_utf8(env, other.what(), NAPI_AUTO_LENGTH, &message);
    if (napi_create_error(env, nullptr, message, &reason) == napi_ok) napi_reject_deferred(env, self->promise, reason);
  }
}

// The Addon of calls.ts: launch(signature, file, numbers, buffers) promises a report, or undefined on success.
inline napi_value start_job(napi_env env, napi_callback_info info) noexcept {
  try {
    std::size_t count = 4;
    napi_value given[4];
    const void* const bindings = ask<void*>(napi_get_cb_info, env, info, &count, given, nullptr);
    auto made = std::make_unique<job>(env);
    made->kernel = find_binding(static_cast<const binding*>(bindings), string_of(env, given[0]));
    made->asked = read_request(env, given[1], given[2], given[3]);
    made->buffers = ask<napi_ref>(napi_create_reference, env, given[3], 1u);
    made->work = ask<napi_async_work>(napi_create_async_work, env, nullptr, given[0], run_job, end_job, made.get());
    const napi_value promise = ask(napi_create_promise, env, &made->promise);
    must(napi_queue_async_work(env, made->work));
    made.release();
    return promise;
  } catch (const std::exception& failure) {
    napi_throw_error(env, nullptr, failure.what());
    return nullptr;
  }
}

inline napi_value export_bindings(napi_env env, napi_value exports, const binding* bindings) noexcept {
  const napi_property_descriptor function{"launch", nullptr, start_job,    nullptr,
                                          nullptr,  nullptr, napi_default, const_cast<binding*>(bindings)};
  return napi_define_properties(env, exports, 1, &function) == napi_ok ? exports : nullptr;
}

}  // namespace detail::node
CUGUARD_DETAIL_END
