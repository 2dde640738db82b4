// Long jobs in slices, and GPU work in a fresh process, with everything in cuguard.cuh.
#pragma once

#include "detail/base/hide_user_macros.h"

#include "cuguard.cuh"
#include "detail/recovery/fresh_process.hpp"
#include "detail/recovery/sliced_job.hpp"

#include "detail/base/restore_user_macros.h"
