// Adds the names of buffers to reports. An empty name adds nothing.
#pragma once

#include <cuguard/detail/reporting/failed_call.hpp>

#include "report.ipp"

CUGUARD_DETAIL_COLD_BEGIN

// Adds a line with the name of the buffer that a failure concerns.
inline void describe_buffer(report& out, const char* name) noexcept {
  if (*name == '\0') return;
  out.line("buffer    %s", name);
  out.fact("buffer", "%s", name);
}

// Adds the name to the line that describes a guard's violation.
inline void add_guarded_buffer(report& out, const char* name) noexcept {
  if (*name == '\0') return;
  out.current_line().add(", in buffer %s", name);
  out.fact("buffer", "%s", name);
}

// The details that put describe_buffer's line in the report of a failed call, unless that has an outside cause.
inline call_details details_of_buffer(const char* name) noexcept {
  return {[](report& out, const call_details& details) noexcept {
            describe_buffer(out, static_cast<const char*>(details.subject));
          },
          nullptr, nullptr, const_cast<char*>(name)};
}

CUGUARD_DETAIL_COLD_END
