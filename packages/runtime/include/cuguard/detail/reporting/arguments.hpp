// Shows a call's arguments in a report.
#pragma once

#include "../failure/argument.hpp"
#include "failed_call.hpp"

CUGUARD_DETAIL_BEGIN
namespace detail {

// Adds a line with the values that a call or a launch was given, by the names of its parameters.
CUGUARD_DETAIL_API void describe_arguments(report& out, const call_details& details) noexcept;

}  // namespace detail
CUGUARD_DETAIL_END
