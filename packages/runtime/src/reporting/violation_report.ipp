// Turns the violation that a guard found into a report's message and facts.
#pragma once

#include <cstring>
#include <cuguard/detail/reporting/host_violation.hpp>

#include "buffer_report.ipp"
#include "diagnosis.ipp"

CUGUARD_DETAIL_COLD_BEGIN

// Appends a guard's message with its placeholders filled in, followed by any values that have no placeholder. If
// `facts` is not null, each value is also added to it as a fact.
inline void add_message(text& to, report* facts, const violation& found, const char* message) noexcept {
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

inline void describe_violation(report& out, const violation& found, const char* message) noexcept {
  static constexpr error_kind kinds[] = {error_kind::out_of_bounds, error_kind::invalid_view,
                                         error_kind::failed_requirement, error_kind::divergent_barrier,
                                         error_kind::device_fault};
  out.kind = kinds[static_cast<int>(found.type.kind())];
  out.line("%s", "");
  add_message(out.current_line(), &out, found, message);
  const char* const along = found.type.axis_prefix();
  const char* const name = std::strncmp(along, "axis ", 5) == 0 ? along + 5 : along;  // a strided view's is a number
  if (*name) out.fact("axis", "%.*s", static_cast<int>(std::strlen(name)) - 1, name);
}

// Like host_violation, with the name of the buffer that was indexed.
inline failure* host_violation_in(const char* buffer, const violation& found, const char* message,
                                  const call_site& at) noexcept {
  report out(error_kind::out_of_bounds, look_up(cudaErrorInvalidValue), {at.file, at.line});
  out.line("%s in host function %s", found.type.headline(), at.function);
  describe_violation(out, found, message);
  add_guarded_buffer(out, buffer);
  out.fact("function", "%s", at.function);
  out.fact("file", "%s", at.file);
  out.fact("line", "%d", at.line);
  return refuse(out);
}

inline failure* host_violation(const violation& found, const char* message, const call_site& at) noexcept {
  return host_violation_in("", found, message, at);
}

CUGUARD_DETAIL_COLD_END
