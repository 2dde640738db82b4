#pragma once

#include "../detail/base/config.hpp"

CUGUARD_DETAIL_BEGIN

/// Allows more than 48 KiB of dynamic shared memory. If the launch's shared_bytes exceed the kernel's limit, the launch
/// first raises that limit on the current device.
struct shared_opt_in {};

CUGUARD_DETAIL_END
