// Parameter types that take any integer without wrapping it, and that record the caller's line.
#pragma once

#include "standard_library.hpp"

CUGUARD_DETAIL_BEGIN
namespace detail {

// The type that arithmetic would give a value: this lets small integers and plain enumerations in, and keeps floats
// out.
template <class Value>
using promoted = decltype(+std::declval<const Value&>());

// Conditions on what a view's members take are classes, like this one. Were one an alias, nvcc would evaluate it during
// the call, and up to 13.0 at least would then give its line, in device code, for that of the caller.
template <class Value, class = void>
struct integer_test {};
template <class Value>
struct integer_test<Value, std::void_t<promoted<Value>>>
    : std::enable_if<std::is_integral_v<promoted<Value>> && sizeof(promoted<Value>) <= 8, int> {};

template <class Value>
using if_integer = typename integer_test<Value>::type;

// Any integer as the caller passed it, neither wrapped nor narrowed. A negative one has `bits` above every real size.
struct integer {
  template <class Value, if_integer<Value> = 0>
  CUGUARD_DETAIL_HOST_DEVICE constexpr integer(Value value) noexcept
      : bits(static_cast<unsigned long long>(+value)), is_signed(std::is_signed_v<promoted<Value>>) {}

  CUGUARD_DETAIL_HOST_DEVICE constexpr bool negative() const noexcept { return is_signed && bits >> 63 != 0; }
  CUGUARD_DETAIL_HOST_DEVICE constexpr unsigned long long magnitude() const noexcept {
    return negative() ? 0 - bits : bits;
  }
  CUGUARD_DETAIL_HOST_DEVICE constexpr const char* sign() const noexcept { return negative() ? "-" : ""; }

  unsigned long long bits;
  bool is_signed;
};

struct call_site {
  const char* file;
  int line;
  const char* function;
};

// The parameter of operator[], which can have no default arguments of its own. Converting to it captures the caller.
// The constructors must not be a template: up to 13.0 at least, nvcc then gives a line of this header in device code.
struct located_index {
#define CUGUARD_DETAIL_CONVERT_FROM(Integer)                                                          \
  CUGUARD_DETAIL_HOST_DEVICE located_index(Integer index, const char* caller_file = __builtin_FILE(), \
                                           int caller_line = __builtin_LINE(),                        \
                                           const char* caller = __builtin_FUNCTION()) noexcept        \
      : value(index), at{caller_file, caller_line, caller} {}
  CUGUARD_DETAIL_CONVERT_FROM(int)
  CUGUARD_DETAIL_CONVERT_FROM(unsigned)
  CUGUARD_DETAIL_CONVERT_FROM(long)
  CUGUARD_DETAIL_CONVERT_FROM(unsigned long)
  CUGUARD_DETAIL_CONVERT_FROM(long long)
  CUGUARD_DETAIL_CONVERT_FROM(unsigned long long)
#undef CUGUARD_DETAIL_CONVERT_FROM

  integer value;
  call_site at;
};

// The same for a function that ends with a pack.
struct located_condition {
  CUGUARD_DETAIL_HOST_DEVICE located_condition(bool condition, const char* caller_file = __builtin_FILE(),
                                               int caller_line = __builtin_LINE(),
                                               const char* caller = __builtin_FUNCTION()) noexcept
      : holds(condition), at{caller_file, caller_line, caller} {}

  bool holds;
  call_site at;
};

}  // namespace detail
CUGUARD_DETAIL_END
