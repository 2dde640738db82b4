#pragma once

#include "../base/config.hpp"

CUGUARD_DETAIL_BEGIN
namespace detail {

namespace os {

// The time by a clock that never goes back.
CUGUARD_DETAIL_API double seconds_now() noexcept;

// `seconds` must be less than 1.
CUGUARD_DETAIL_API void sleep_for(double seconds) noexcept;

}  // namespace os

}  // namespace detail
CUGUARD_DETAIL_END
