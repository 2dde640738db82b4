// What the generated functions in cuguard::kernels stand on, beside launch_named.
#pragma once

#include "../../cuguard.cuh"

CUGUARD_DETAIL_BEGIN
namespace detail {

// Keeps a type in one piece where it stands in for an alias.
template <class Type>
using type = Type;

}  // namespace detail
CUGUARD_DETAIL_END
