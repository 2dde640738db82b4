// Chooses between a GPU and the CPU backend, and includes that one's CUDA runtime. Each defines these macros:
//   CUGUARD_DETAIL_BACKEND_NAMESPACE          the inline namespace, so that objects of both kinds can be linked
//   together CUGUARD_DETAIL_BACKEND_SUFFIX             ends the names of the memory that libraries share
//   CUGUARD_DETAIL_HAS_GPU                    whether there are graphs, launch attributes and libraries
//   CUGUARD_DETAIL_HAS_KERNELS                whether this file can have kernels
//   CUGUARD_DETAIL_UNROLL, _NO_UNROLL         pragmas for the next loop
//   CUGUARD_DETAIL_CHEVRONS(launch)           a chevron launch, or an error where there can be none
//   CUGUARD_DETAIL_AFTER_ATOMIC(has_changed)  follows an atomic update that the host's processor has made
#pragma once

#include "settings.h"

#ifdef CUGUARD_CPU
#include "cpu_backend.hpp"
#else
#include "gpu_backend.hpp"
#endif
