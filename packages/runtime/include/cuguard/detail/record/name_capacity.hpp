#pragma once

#include "../base/config.hpp"

CUGUARD_DETAIL_BEGIN
namespace detail {

// The bytes that a buffer and the guard memory each keep for the buffer's name, with the zero at its end.
constexpr unsigned name_capacity = 64;

}  // namespace detail
CUGUARD_DETAIL_END
