// Checks, owners, launches and guarded views. A host compiler can include this too, and gets all but the device code.
#pragma once

#include "detail/base/hide_user_macros.h"

#include "check.hpp"
#include "detail/handles.hpp"
#include "detail/owners/cccl_arguments.hpp"
#include "detail/owners/known_memory.hpp"
#include "device.cuh"
#include "launches/chevron_launch.hpp"
#include "launches/launch.hpp"
#include "launches/launch_scope.hpp"
#include "owners/device_buffer.hpp"
#include "owners/event.hpp"
#include "owners/managed_buffer.hpp"
#include "owners/pinned_buffer.hpp"
#include "owners/stream.hpp"
#include "owners/synchronize.hpp"

#ifdef CUGUARD_DETAIL_HAS_SOURCES
#include "../../src/launches/chevron_launch.ipp"
#include "../../src/launches/launch.ipp"
#include "../../src/launches/launch_scope.ipp"
#include "../../src/owners/allocation.ipp"
#include "../../src/owners/copies.ipp"
#include "../../src/owners/deadlines.ipp"
#include "../../src/owners/deallocation.ipp"
#include "../../src/owners/host_buffer.ipp"
#endif

#include "detail/base/restore_user_macros.h"
