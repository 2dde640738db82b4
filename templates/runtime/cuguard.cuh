// Checks, owners, launches and guarded views. A host compiler can include this too, and gets all but the device code.
#pragma once

#include "check.hpp"
#include "detail/chevron_launch.hpp"
#include "detail/device_buffer.hpp"
#include "detail/event.hpp"
#include "detail/grid_stride.cuh"
#include "detail/launch.hpp"
#include "detail/launch_scope.hpp"
#include "detail/pinned_buffer.hpp"
#include "detail/span.hpp"
#include "detail/stream.hpp"

/// Checks a chevron launch: CUGUARD_LAUNCH(kernel<<<blocks, threads>>>(arguments)). Never synchronises.
#define CUGUARD_LAUNCH(...)                                                                         \
  ((void)::cuguard::detail::chevron_launch(#__VA_ARGS__, CUGUARD_DETAIL_HERE), (void)(__VA_ARGS__), \
   ::cuguard::detail::check_chevrons(#__VA_ARGS__, CUGUARD_DETAIL_HERE))
