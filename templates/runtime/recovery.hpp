// Long jobs in slices, and GPU work in a fresh process, with everything in cuguard.cuh.
#pragma once

#include "cuguard.cuh"
#include "detail/fresh_process.hpp"
#include "detail/sliced_job.hpp"
