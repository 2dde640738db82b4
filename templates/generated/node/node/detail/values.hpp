// Values to and from JavaScript, through Node-API.
#pragma once

#include <node_api.h>

#include <cuguard/check.hpp>
#include <initializer_list>
#include <stdexcept>
#include <string>
#include <utility>

CUGUARD_DETAIL_BEGIN
namespace detail::node {

inline void must(napi_status status) {
  if (status != napi_ok) throw std::runtime_error("a Node-API call failed with status " + std::to_string(status));
}

// For the functions that give their result through their last parameter.
template <class Result = napi_value, class Function, class... Arguments>
Result ask(Function function, Arguments... arguments) {
  Result result{};
  must(function(arguments..., &result));
  return result;
}

inline std::string string_of(napi_env env, napi_value value) {
  std::string text(ask<std::size_t>(napi_get_value_string_utf8, env, value, nullptr, std::size_t{0}), '\0');
  ask<std::size_t>(napi_get_value_string_utf8, env, value, text.data(), text.size() + 1);
  return text;
}

inline napi_value make(napi_env env, const char* text) {
  return ask(napi_create_string_utf8, env, text, NAPI_AUTO_LENGTH);
}
inline napi_value make(napi_env env, int number) { return ask(napi_create_int32, env, number); }
inline napi_value make(napi_env env, bool truth) { return ask(napi_get_boolean, env, truth); }

inline napi_value make_object(napi_env env, std::initializer_list<std::pair<const char*, napi_value>> fields) {
  const napi_value object = ask(napi_create_object, env);
  for (const auto& [name, value] : fields) must(napi_set_named_property(env, object, name, value));
  return object;
}

// The Report of cuda-error.ts.
inline napi_value make(napi_env env, const error& failure) {
  const napi_value facts = make_object(env, {});
  failure.for_each_fact([&](const std::string& name, const std::string& value) {
    must(napi_set_named_property(env, facts, name.c_str(), make(env, value.c_str())));
  });
  const auto [library, code, name] = failure.status();
  const auto [file, line] = failure.location();
  const napi_value status =
      make_object(env, {{"library", make(env, library)}, {"code", make(env, code)}, {"name", make(env, name)}});
  return make_object(env, {{"message", make(env, failure.what())},
                           {"kind", make(env, failure.kind_name())},
                           {"fatal", make(env, failure.fatal())},
                           {"status", status},
                           {"location", make_object(env, {{"file", make(env, file)}, {"line", make(env, line)}})},
                           {"facts", facts}});
}

}  // namespace detail::node
CUGUARD_DETAIL_END
