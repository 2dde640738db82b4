#pragma once

#include "../detail/views/guard.hpp"

CUGUARD_DETAIL_BEGIN

/// An assertion for kernels and their launchers, which reports its line and up to four values. In `message`, each {} or
/// {name} stands for the next value. It is on in every build. Where guards skip, a kernel goes on and gets false.
template <guard_mode Mode = CUGUARD_DETAIL_DEFAULT_MODE, class... Values>
CUGUARD_DETAIL_GUARDED bool require(detail::located_condition condition, const char* message = "the condition is false",
                                    Values... values) {
  static_assert(sizeof...(Values) <= detail::value_capacity, "require reports at most four values");
  constexpr guard_mode mode = Mode == guard_mode::off ? guard_mode::stop : Mode;
  return detail::guard<mode>(condition.holds, 0, detail::violation_kind::bad_requirement, detail::axis::none,
                             condition.at, message, values...);
}

CUGUARD_DETAIL_END
