// An assertion for kernels and host code.
#pragma once

#include "../detail/views/guard.hpp"

CUGUARD_DETAIL_BEGIN

/// Asserts `condition`, in release builds too. A failure reports its line and `message`, in which each {} or {name}
/// stands for the next of up to four numbers or pointers.
///
///   cuguard::require(values.size() % 4 == 0, "{size} is not a multiple of 4", values.size());
///
/// A false condition fails as a guard does: it stops a kernel, and throws on the host. Under guard_mode::skip the
/// kernel goes on, and this returns false. guard_mode::off does not disable it, and acts as `stop`.
template <guard_mode Mode = CUGUARD_DETAIL_DEFAULT_MODE, class... Values>
CUGUARD_DETAIL_GUARDED bool require(detail::located_operand<bool> condition,
                                    const char* message = "the condition is false", Values... values) {
  static_assert(sizeof...(Values) <= detail::value_capacity, "require reports at most four values");
  constexpr guard_mode mode = Mode == guard_mode::off ? guard_mode::stop : Mode;
  return detail::guard<mode>(condition.value, 0, detail::violation_kind::bad_requirement, detail::axis::none,
                             condition.at, message, values...);
}

CUGUARD_DETAIL_END
