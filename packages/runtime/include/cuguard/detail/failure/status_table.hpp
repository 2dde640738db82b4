// Looks statuses up in the generated tables.
#pragma once

#include "failure.hpp"
#include "status_row.h"

CUGUARD_DETAIL_BEGIN
namespace detail {

// What the table `rows` says of a status. The entry has no name if the table lacks the code.
CUGUARD_DETAIL_API status_entry find_status(const char* library, const cuguard_detail_status_row* rows,
                                            int code) noexcept;

}  // namespace detail
CUGUARD_DETAIL_END
