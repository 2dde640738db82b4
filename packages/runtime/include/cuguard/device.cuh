// All that a kernel needs: the guarded views, and the helpers for device code. It has none of the host library, so a
// file of kernels compiles quickly with it, and so does NVRTC. To launch those kernels, include cuguard.cuh.
#pragma once

#include "detail/base/hide_user_macros.h"

#include "views/array.hpp"
#include "views/atomics.hpp"
#include "views/dynamic_shared.cuh"
#include "views/grid_stride.cuh"
#include "views/load_now.hpp"
#include "views/load_read_only.hpp"
#include "views/numeric_cast.hpp"
#include "views/packet.hpp"
#include "views/ptr.hpp"
#include "views/require.hpp"
#include "views/span.hpp"
#include "views/span2d.hpp"
#include "views/span3d.hpp"
#include "views/strided.hpp"

#include "detail/base/restore_user_macros.h"

/// Unrolls the next loop in GPU code, as "#pragma unroll" does. Elsewhere it is empty, so a host compiler does not
/// warn.
#define CUGUARD_UNROLL CUGUARD_DETAIL_UNROLL
