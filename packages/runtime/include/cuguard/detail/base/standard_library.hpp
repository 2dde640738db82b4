// The parts of the standard library that device code uses. NVRTC has no standard library, so it gets libcu++ instead.
#pragma once

#include "config.hpp"

#ifdef __CUDACC_RTC__
#include <cuda/std/cstddef>
#include <cuda/std/cstdint>
#include <cuda/std/type_traits>
#include <cuda/std/utility>

CUGUARD_DETAIL_BEGIN
namespace std = ::cuda::std;
CUGUARD_DETAIL_END

#define CUGUARD_DETAIL_MEMCPY memcpy
#else
#include <cstddef>
#include <cstdint>
#include <type_traits>
#include <utility>

#define CUGUARD_DETAIL_MEMCPY __builtin_memcpy
#endif
