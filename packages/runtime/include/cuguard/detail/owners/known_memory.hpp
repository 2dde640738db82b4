// Finds the allocation around a bare pointer, which gives a ptr its bounds.
#pragma once

#include "../views/pointer_state.hpp"

CUGUARD_DETAIL_BEGIN
namespace detail {

// The allocation that contains `pointer`, or else the one that ends there. For memory that CUDA does not know, which
// some systems let a kernel use, it is a block that holds every address but those near null.
CUGUARD_DETAIL_API memory_block allocation_around(policy*, const volatile void* pointer) noexcept;

}  // namespace detail
CUGUARD_DETAIL_END
