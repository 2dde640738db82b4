// Checks, owners, launches and guarded views. A host compiler can include this too, and gets all but the device code.
#pragma once

#include "detail/base/hide_user_macros.h"

#include "check.hpp"
#include "detail/launches/chevron_launch.hpp"
#include "detail/launches/launch.hpp"
#include "detail/launches/launch_scope.hpp"
#include "detail/owners/device_buffer.hpp"
#include "detail/owners/event.hpp"
#include "detail/owners/pinned_buffer.hpp"
#include "detail/owners/stream.hpp"
#include "detail/views/atomics.hpp"
#include "detail/views/dynamic_shared.cuh"
#include "detail/views/grid_stride.cuh"
#include "detail/views/load_now.hpp"
#include "detail/views/packet.hpp"
#include "detail/views/require.hpp"

#include "detail/base/restore_user_macros.h"

/// Checks a chevron launch: CUGUARD_LAUNCH(kernel<<<blocks, threads>>>(arguments)). Never synchronises.
#define CUGUARD_LAUNCH(...)                                                     \
  ::cuguard::detail::chevron_launch(nullptr, #__VA_ARGS__, CUGUARD_DETAIL_HERE) \
      .check_launch(((void)(CUGUARD_DETAIL_CHEVRONS(__VA_ARGS__)), 0))

/// The same for a launch on `stream`, which the chevrons must name too. Knowing the stream lets waits and marks follow
/// it.
#define CUGUARD_LAUNCH_ON(stream, ...)                                                                               \
  ::cuguard::detail::chevron_launch(::cuguard::detail::stream_ref(stream).handle, #__VA_ARGS__, CUGUARD_DETAIL_HERE) \
      .check_launch(((void)(CUGUARD_DETAIL_CHEVRONS(__VA_ARGS__)), 0))

/// Like CUGUARD_LAUNCH, but fails only for this launch. The error of an earlier call stays pending, so this suits
/// programs that handle a failure without clearing it.
#define CUGUARD_CHECK_LAUNCH(...) CUGUARD_DETAIL_CHECK_LAUNCH(nullptr, #__VA_ARGS__, __VA_ARGS__)

/// The same for a launch on `stream`, which the chevrons must name too.
#define CUGUARD_CHECK_LAUNCH_ON(stream, ...) \
  CUGUARD_DETAIL_CHECK_LAUNCH(::cuguard::detail::stream_ref(stream).handle, #__VA_ARGS__, __VA_ARGS__)

#define CUGUARD_DETAIL_CHECK_LAUNCH(stream, text, ...)                                                                 \
  ::cuguard::detail::chevron_launch(stream, text, CUGUARD_DETAIL_HERE, ::cuguard::detail::when_pending::launch_anyway) \
      .check_launch(((void)(CUGUARD_DETAIL_CHEVRONS(__VA_ARGS__)), 0))

/// "#pragma unroll" for the loop that follows, in a form that draws no warning from a host compiler.
#define CUGUARD_UNROLL CUGUARD_DETAIL_UNROLL
