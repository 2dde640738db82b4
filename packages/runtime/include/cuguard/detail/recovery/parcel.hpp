// Serialises the values that pass between a fresh process and its parent, which run the same executable.
#pragma once

#include <cstddef>
#include <cstring>
#include <string>
#include <type_traits>
#include <vector>

#include "../../failure/error.hpp"

CUGUARD_DETAIL_BEGIN
namespace detail {

// Whether a type points to its elements, as span and string_view do, and does not contain them, as std::array does.
template <class Value, class = void>
constexpr bool is_non_owning_range = false;
template <class Value>
constexpr bool is_non_owning_range<Value, std::void_t<decltype(std::declval<Value&>().data())>> =
    !std::is_aggregate_v<Value>;

template <class Value>
constexpr bool is_plain_value =
    std::is_trivially_copyable_v<Value> && std::is_default_constructible_v<Value> && !std::is_pointer_v<Value> &&
    !std::is_member_pointer_v<Value> && !is_non_owning_range<Value>;

template <class Value>
constexpr bool is_serializable = is_plain_value<Value>;
template <>
inline constexpr bool is_serializable<std::string> = true;
template <class Element>
constexpr bool is_serializable<std::vector<Element>> = is_serializable<Element> && !std::is_same_v<Element, bool>;

// Returns a copy of `text` that is never freed, for the strings that an error holds by pointer. Equal strings share
// one.
CUGUARD_DETAIL_API const char* intern_string(const char* text);

// A byte buffer from which values are taken in the order in which they were put. Reading past the end gives zeroed
// values, and clears `is_whole`.
class parcel {
 public:
  parcel() = default;
  explicit parcel(std::string received) : bytes(std::move(received)) {}

  template <class Value>
  parcel& put(const Value& value) {
    if constexpr (is_plain_value<Value>) {
      bytes.append(reinterpret_cast<const char*>(__builtin_addressof(value)), sizeof value);
    } else if constexpr (is_plain_value<typename Value::value_type>) {
      put(value.size());
      if (!value.empty()) bytes.append(reinterpret_cast<const char*>(value.data()), value.size() * sizeof value[0]);
    } else {
      put(value.size());
      for (const auto& element : value) put(element);
    }
    return *this;
  }

  template <class Value>
  Value take() {
    Value value{};
    if constexpr (is_plain_value<Value>) {
      read(__builtin_addressof(value), sizeof value);
    } else {
      value.resize(take<std::size_t>());
      if constexpr (is_plain_value<typename Value::value_type>) {
        read(value.data(), value.size() * sizeof value[0]);
      } else {
        for (auto& element : value) element = take<typename Value::value_type>();
      }
    }
    return value;
  }

  parcel& put_error(const error& failure) {
    put(failure.kind()).put(failure.fatal()).put(failure.status().code).put(failure.location().line);
    for (const char* each : {failure.what(), error_access::facts_of(failure), failure.status().library,
                             failure.status().name, failure.location().file}) {
      put(std::string(each));
    }
    return *this;
  }

  error take_error() {
    const auto kind = take<error_kind>();
    const bool fatal = take<bool>();
    const int code = take<int>(), line = take<int>();
    const std::string message = take<std::string>(), facts = take<std::string>();
    const status raw{intern_string(take<std::string>().c_str()), code, intern_string(take<std::string>().c_str())};
    return error_access::make(message.c_str(), facts.c_str(), kind, raw,
                              source_location{intern_string(take<std::string>().c_str()), line}, fatal);
  }

  std::string bytes;
  bool is_whole = true;

 private:
  void read(void* into, std::size_t size) noexcept {
    is_whole = is_whole && size <= bytes.size() - position_;
    if (!is_whole || size == 0) return;
    std::memcpy(into, bytes.data() + position_, size);
    position_ += size;
  }

  std::size_t position_ = 0;
};

}  // namespace detail
CUGUARD_DETAIL_END
