// Parameter types that take any integer without wrapping it, and that record the caller's line.
#pragma once

#include "standard_library.hpp"

CUGUARD_DETAIL_BEGIN
namespace detail {

// A value's type after integer promotion. Testing that type accepts small integers and unscoped enumerations, and
// rejects floats.
template <class Value>
using promoted = decltype(+std::declval<const Value&>());

// Constraints on the parameters of a view's members are class templates, like this one, and not aliases. nvcc evaluates
// an alias during the call, and up to 13.0 at least then reports the alias's line in place of the caller's in device
// code.
template <class Value, class = void>
struct integer_test {};
template <class Value>
struct integer_test<Value, std::void_t<promoted<Value>>>
    : std::enable_if<std::is_integral_v<promoted<Value>> && sizeof(promoted<Value>) <= 8, int> {};

template <class Value>
using if_integer = typename integer_test<Value>::type;

// An integer of any type, stored without wrapping or narrowing. A negative value has `bits` greater than any real size,
// so one unsigned comparison checks both ends of a range.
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

// An index together with the caller's source location. operator[] cannot have default arguments, so the implicit
// conversion to this type captures the location. The constructors must not be a template: up to 13.0 at least, nvcc
// would then report a line of this header in device code.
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

  // The other members are for users' wrappers: see views/located_index.hpp.
  CUGUARD_DETAIL_INLINE located_index with(integer other) const noexcept {
    located_index result = *this;
    result.value = other;
    return result;
  }

  CUGUARD_DETAIL_INLINE operator integer() const noexcept { return value; }

  template <class Plain, std::enable_if_t<std::is_integral_v<Plain>, int> = 0>
  CUGUARD_DETAIL_INLINE explicit operator Plain() const noexcept {
    return static_cast<Plain>(value.bits);
  }

  // Operators work in 64 bits, which are signed unless both operands are unsigned. A plain operand matches a template
  // exactly, so it never becomes a located_index with the wrapper's own line. Of two lines, the left one is kept.
#define CUGUARD_DETAIL_OPERATOR(symbol, Result)                                                                  \
  CUGUARD_DETAIL_INLINE friend Result operator symbol(const located_index& a, const located_index& b) noexcept { \
    if (!a.value.is_signed && !b.value.is_signed) return a.result(a.value.bits symbol b.value.bits);             \
    return a.result(static_cast<long long>(a) symbol static_cast<long long>(b));                                 \
  }                                                                                                              \
  template <class Value, if_integer<Value> = 0>                                                                  \
  CUGUARD_DETAIL_INLINE friend Result operator symbol(const located_index& a, Value b) noexcept {                \
    return a symbol a.with(b);                                                                                   \
  }                                                                                                              \
  template <class Value, if_integer<Value> = 0>                                                                  \
  CUGUARD_DETAIL_INLINE friend Result operator symbol(Value a, const located_index& b) noexcept {                \
    return b.with(a) symbol b;                                                                                   \
  }
  CUGUARD_DETAIL_OPERATOR(+, located_index)
  CUGUARD_DETAIL_OPERATOR(-, located_index)
  CUGUARD_DETAIL_OPERATOR(*, located_index)
  CUGUARD_DETAIL_OPERATOR(/, located_index)
  CUGUARD_DETAIL_OPERATOR(%, located_index)
  CUGUARD_DETAIL_OPERATOR(==, bool)
  CUGUARD_DETAIL_OPERATOR(!=, bool)
  CUGUARD_DETAIL_OPERATOR(<, bool)
  CUGUARD_DETAIL_OPERATOR(<=, bool)
  CUGUARD_DETAIL_OPERATOR(>, bool)
  CUGUARD_DETAIL_OPERATOR(>=, bool)
#undef CUGUARD_DETAIL_OPERATOR

  integer value;
  call_site at;

 private:
  CUGUARD_DETAIL_INLINE bool result(bool answer) const noexcept { return answer; }
  CUGUARD_DETAIL_INLINE located_index result(long long number) const noexcept { return with(number); }
  CUGUARD_DETAIL_INLINE located_index result(unsigned long long number) const noexcept { return with(number); }
};

// An operand together with the caller's source location, for a function that has no room for a default argument, such
// as operator* or one with a parameter pack.
template <class Operand>
struct located_operand {
  CUGUARD_DETAIL_HOST_DEVICE located_operand(Operand operand, const char* caller_file = __builtin_FILE(),
                                             int caller_line = __builtin_LINE(),
                                             const char* caller = __builtin_FUNCTION()) noexcept
      : value(operand), at{caller_file, caller_line, caller} {}

  Operand value;
  call_site at;
};

}  // namespace detail
CUGUARD_DETAIL_END
