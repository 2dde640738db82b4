// Asks the C++ runtime about the current exception.
#pragma once

#include "../base/config.hpp"

CUGUARD_DETAIL_BEGIN
namespace detail {

namespace os {

// Whether this thread is handling an exception, either in a catch block or in the std::terminate that it led to.
CUGUARD_DETAIL_API bool is_handling_exception() noexcept;

}  // namespace os

}  // namespace detail
CUGUARD_DETAIL_END
