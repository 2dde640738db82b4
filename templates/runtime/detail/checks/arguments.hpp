// The values that a failed call or launch was given, by the names of its parameters.
#pragma once

#include <cstdint>
#include <cstring>
#include <initializer_list>
#include <type_traits>

#include "report.hpp"

CUGUARD_DETAIL_BEGIN
namespace detail {

// These say how a value is meant, where its type does not.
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
  __attribute__((always_inline)) argument(const char* parameter, [[maybe_unused]] const Value& value) noexcept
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

CUGUARD_DETAIL_COLD void add_value(const argument& given, text& value) noexcept {
  if (given.form == argument::signed_number) value.add("%lld", static_cast<long long>(given.bits));
  if (given.form == argument::unsigned_number) value.add("%llu", given.bits);
  if (given.form == argument::real) value.add("%.9g", given.number);
  if (given.form == argument::address && given.bits == 0) value.add("null");
  if (given.form == argument::address && given.bits != 0) value.add("0x%llx", given.bits);
  if (given.form == argument::name_text) value.add("\"%.200s\"", given.characters);
  if (given.form == argument::elements) value.add("%llu element%s", given.bits, given.bits == 1 ? "" : "s");
  if (given.form == argument::shape) value.add("(%u,%u,%u)", given.axes.x, given.axes.y, given.axes.z);
}

CUGUARD_DETAIL_COLD void describe_arguments(report& out, const call_details& details) noexcept {
  bool first = true;
  for (const argument* given = details.begin; given != details.end; ++given) {
    text value, fact;
    add_value(*given, value);
    if (value.empty()) continue;
    if (std::strcmp(given->name, "size") == 0 || std::strcmp(given->name, "bytesize") == 0)
      out.bytes_asked = given->bits;
    if (first) out.line("with      ");
    out.rest().add("%s%s = %s", first ? "" : ", ", given->name, value.c_str());
    out.fact(fact.add("argument.%s", given->name).c_str(), "%s", value.c_str());
    first = false;
  }
}

}  // namespace detail
CUGUARD_DETAIL_END
