// Looks statuses up in the generated tables.
#pragma once

#include "failure.hpp"
#include "status_row.h"

CUGUARD_DETAIL_BEGIN
namespace detail {

// Looks `code` up in a library's table, `rows`. The entry's name is null if the table lacks the code.
CUGUARD_DETAIL_API status_entry find_status(const char* library, const cuguard_detail_status_row* rows,
                                            int code) noexcept;

}  // namespace detail
CUGUARD_DETAIL_END
