// The one place that chooses between a GPU and the CPU. A backend's seam.hpp brings the runtime, and defines:
//   CUGUARD_DETAIL_BACKEND_NAMESPACE  the inline namespace, so that objects of both kinds can be linked together
//   CUGUARD_DETAIL_BACKEND_SUFFIX     ends the names of the memory that libraries share
//   CUGUARD_DETAIL_HAS_GPU            whether there are graphs, launch attributes and libraries
//   CUGUARD_DETAIL_HAS_KERNELS        whether this file can have kernels
//   CUGUARD_DETAIL_UNROLL, CUGUARD_DETAIL_NO_UNROLL, CUGUARD_DETAIL_CHEVRONS(launch)
//   CUGUARD_DETAIL_AFTER_ATOMIC(has_changed)  follows an update that the host's processor has made
//   CUGUARD_DETAIL_BACKEND_KERNELS    a second header, which stands on the guard memory and defines:
//     on_violation, skipped_element, new_view_token    what a guard does, in a kernel and on the host
//     dynamic_shared_start, dynamic_shared_size
//     address_of, before_launch                        a kernel's address, and notice of its launch
#pragma once

#include "../settings.h"

#ifdef CUGUARD_CPU
#include "../cpu/seam.hpp"
#else
#include "../gpu/seam.hpp"
#endif
