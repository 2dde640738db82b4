// Long jobs in slices, and GPU work in a fresh process, with everything in cuguard.cuh.
#pragma once

#include "cuguard.cuh"
#include "detail/recovery/fresh_process.hpp"
#include "detail/recovery/sliced_job.hpp"
