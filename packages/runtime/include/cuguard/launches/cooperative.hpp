#pragma once

#include "../detail/base/config.hpp"

CUGUARD_DETAIL_BEGIN

/// Makes the launch cooperative: all its blocks run at once, so they can wait for each other. The launch throws if they
/// do not all fit on the device.
struct cooperative {};

CUGUARD_DETAIL_END
