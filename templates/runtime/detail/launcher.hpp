// What the generated functions in cuguard::kernels stand on, beside launch_named.
#pragma once

#include "../cuguard.cuh"

CUGUARD_DETAIL_BEGIN
namespace detail {

// Keeps a type in one piece where it stands in for an alias.
template <class Type>
using type = Type;

// A kernel's address, as the runtime takes it. Naming the type picks one overload.
template <class Kernel>
const void* address_of(Kernel* kernel) noexcept {
  return reinterpret_cast<const void*>(kernel);
}

}  // namespace detail
CUGUARD_DETAIL_END
