// Status checks for host C++: CUGUARD_CHECK and the error types. Needs the CUDA runtime's headers, but not nvcc.
//
// Where a comment in cuguard says that a function throws, it describes the default failure policy. A file that is
// compiled with -DCUGUARD_ON_FAILURE=abort aborts instead, and one with =handler calls cuguard::on_failure.
#pragma once

#ifdef __CUDACC_RTC__
#error "NVRTC compiles no host code. Include <cuguard/device.cuh>, which has the views, and no other header of cuguard"
#endif

#include "detail/base/hide_user_macros.h"

#include "detail/os/exceptions.hpp"
#include "reporting/checks.hpp"

#ifdef CUGUARD_DETAIL_HAS_SOURCES
#include "../../src/reporting/checks.ipp"
#endif

#include "detail/base/restore_user_macros.h"
