// Long jobs in slices, and GPU work in a fresh process, with everything in cuguard.cuh.
#pragma once

#include "detail/base/hide_user_macros.h"

#include "cuguard.cuh"
#include "recovery/fresh_process.hpp"
#include "recovery/sliced_job.hpp"

#ifdef CUGUARD_DETAIL_HAS_SOURCES
#include "../../src/recovery/fresh_process.ipp"
#include "../../src/recovery/sliced_job.ipp"
#endif

#include "detail/base/restore_user_macros.h"
