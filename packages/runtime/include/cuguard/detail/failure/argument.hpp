// One value that a call or a launch was given, kept so that a report can show it.
#pragma once

#include <cstdint>
#include <type_traits>

#include "../base/config.hpp"

CUGUARD_DETAIL_BEGIN
namespace detail {

// Wrappers that say how to show a value when its type does not: as an address, as a name, or as a view's element count.
struct as_address {
  unsigned long long value;
};
struct as_name {
  const char* value;
};
struct as_elements {
  unsigned long long value;
  const volatile void* first;
};

struct argument {
  enum shown_as { nothing, signed_number, unsigned_number, real, address, name_text, elements, shape };

  argument() = default;

  // Inlined even into cold code, so that the caller's values can stay in registers.
  template <class Value>
  [[gnu::always_inline]] argument(const char* parameter, [[maybe_unused]] const Value& value) noexcept
      : name(parameter), form(nothing), pointee(nullptr), bits(0) {
    if constexpr (std::is_enum_v<Value> || std::is_integral_v<Value>) {
      form = std::is_unsigned_v<Value> ? unsigned_number : signed_number;
      bits = static_cast<unsigned long long>(value);
    } else if constexpr (std::is_floating_point_v<Value>) {
      form = real;
      number = static_cast<double>(value);
    } else if constexpr (std::is_pointer_v<Value>) {
      form = address;
      bits = reinterpret_cast<std::uintptr_t>(value);
      if constexpr (!std::is_function_v<std::remove_pointer_t<Value>>) pointee = value;
    } else if constexpr (std::is_same_v<Value, as_address>) {
      form = address;
      bits = value.value;
    } else if constexpr (std::is_same_v<Value, as_elements>) {
      form = elements;
      bits = value.value;
      if (bits != 0) pointee = value.first;
    } else if constexpr (std::is_same_v<Value, as_name>) {
      form = value.value ? name_text : address;
      if (value.value) characters = value.value;
    } else if constexpr (std::is_same_v<Value, dim3>) {
      form = shape;
      axes = {value.x, value.y, value.z};
    }
  }

  const char* name;
  shown_as form;
  const volatile void* pointee;  // the data that it points to, if any
  union {
    unsigned long long bits;
    double number;
    const char* characters;
    uint3 axes;
  };
};
CUGUARD_DETAIL_SHARED_LAYOUT(argument, 40);

}  // namespace detail
CUGUARD_DETAIL_END
