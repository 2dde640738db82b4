// Asks the C++ ABI whether this thread is handling an exception.
#pragma once

#include <cxxabi.h>

#include <cuguard/detail/os/exceptions.hpp>

CUGUARD_DETAIL_COLD_BEGIN

inline bool os::is_handling_exception() noexcept { return abi::__cxa_current_exception_type() != nullptr; }

CUGUARD_DETAIL_COLD_END
