#pragma once

#include "../base/config.hpp"

CUGUARD_DETAIL_BEGIN
namespace detail {

namespace os {

// Whether an exception has been caught, or has led to std::terminate.
CUGUARD_DETAIL_API bool is_handling_exception() noexcept;

}  // namespace os

}  // namespace detail
CUGUARD_DETAIL_END
