// Formats the arguments of a call or a launch for a report.
#pragma once

#include <cstring>
#include <cuguard/detail/reporting/arguments.hpp>

#include "report.ipp"

CUGUARD_DETAIL_COLD_BEGIN

inline void add_value(const argument& given, text& value) noexcept {
  if (given.form == argument::signed_number) value.add("%lld", static_cast<long long>(given.bits));
  if (given.form == argument::unsigned_number) value.add("%llu", given.bits);
  if (given.form == argument::real) value.add("%.9g", given.number);
  if (given.form == argument::address && given.bits == 0) value.add("null");
  if (given.form == argument::address && given.bits != 0) value.add("0x%llx", given.bits);
  if (given.form == argument::name_text) value.add("\"%.200s\"", given.characters);
  if (given.form == argument::elements) value.add("%llu element%s", given.bits, given.bits == 1 ? "" : "s");
  if (given.form == argument::shape) value.add("(%u,%u,%u)", given.axes.x, given.axes.y, given.axes.z);
}

inline void describe_arguments(report& out, const call_details& details) noexcept {
  bool first = true;
  for (const argument* given = details.begin; given != details.end; ++given) {
    text value, fact;
    add_value(*given, value);
    if (value.empty()) continue;
    if (std::strcmp(given->name, "size") == 0 || std::strcmp(given->name, "bytesize") == 0)
      out.bytes_asked = given->bits;
    if (first) out.line("with      ");
    out.current_line().add("%s%s = %s", first ? "" : ", ", given->name, value.c_str());
    out.fact(fact.add("argument.%s", given->name).c_str(), "%s", value.c_str());
    first = false;
  }
}

CUGUARD_DETAIL_COLD_END
