// Puts what a guard found wrong into words and facts.
#pragma once

#include <cstring>

#include "../checks/report.hpp"
#include "violation.hpp"

CUGUARD_DETAIL_BEGIN
namespace detail {

CUGUARD_DETAIL_TRIVIAL inline const char* headline_of(violation_type type) noexcept {
  return type.kind() == violation_kind::divergence    ? "divergent barrier"
         : type.kind() == violation_kind::other_fault ? "fault"
                                                      : type.headline();
}

// Fills in a message's placeholders, and appends the values that have none. Each also becomes one of `facts`, if given.
CUGUARD_DETAIL_COLD void add_message(text& to, report* facts, const violation& found, const char* message) noexcept {
  to.add("%s", found.type.axis_prefix());
  for (unsigned i = 0; i < found.type.count(); ++i) {
    text value, name;
    if (found.type.form_of(i) == value_form::real) {
      double real;
      std::memcpy(&real, &found.values[i], sizeof real);
      value.add(", %.9g", real);
    } else {
      value.add(found.type.conversion(i), found.values[i]);
    }
    const char* next = message;
    while (*next != '\0' && placeholder_length(next) == 0) ++next;
    const int length = static_cast<int>(placeholder_length(next));
    to.add("%.*s%s", static_cast<int>(next - message), message, value.c_str() + (length ? 2 : 0));
    message = next + length;

    if (found.type.kind() == violation_kind::bad_requirement) name.add("value.");
    length > 2 ? name.add("%.*s", length - 2, next + 1) : name.add("%u", i + 1);
    if (facts) facts->fact(name.c_str(), "%s", value.c_str() + 2);
  }
  to.add("%s", message);
}

CUGUARD_DETAIL_COLD void describe_violation(report& out, const violation& found, const char* message) noexcept {
  static constexpr error_kind kinds[] = {error_kind::out_of_bounds, error_kind::invalid_view,
                                         error_kind::failed_requirement, error_kind::divergent_barrier,
                                         error_kind::device_fault};
  out.kind = kinds[static_cast<int>(found.type.kind())];
  out.line("%s", "");
  add_message(out.rest(), &out, found, message);
  const char* const along = found.type.axis_prefix();
  if (*along) out.fact("axis", "%.*s", static_cast<int>(std::strlen(along)) - 1, along);
}

}  // namespace detail
CUGUARD_DETAIL_END
