// A clock and a sleep, without the cost of including <chrono> or <thread>.
#pragma once

#include "../base/config.hpp"

CUGUARD_DETAIL_BEGIN
namespace detail {

namespace os {

// The time in seconds on a monotonic clock.
CUGUARD_DETAIL_API double seconds_now() noexcept;

// Sleeps for `seconds`, which must be less than 1.
CUGUARD_DETAIL_API void sleep_for(double seconds) noexcept;

}  // namespace os

}  // namespace detail
CUGUARD_DETAIL_END
