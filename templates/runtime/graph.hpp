// Stream capture and graphs, with everything in cuguard.cuh.
#pragma once

#include "cuguard.cuh"

#if !CUGUARD_DETAIL_HAS_GPU
#error "graphs are GPU-only: -DCUGUARD_CPU does not support them"
#else
#include "detail/base/hide_user_macros.h"

#include "detail/graphs/capture.hpp"
#include "detail/graphs/graph.hpp"
#include "detail/graphs/graph_exec.hpp"

#include "detail/base/restore_user_macros.h"
#endif
