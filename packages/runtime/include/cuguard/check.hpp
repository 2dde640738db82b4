// Status checks for host C++: CUGUARD_CHECK and the error types. Needs the CUDA runtime's headers, but not nvcc.
#pragma once

#include "detail/base/hide_user_macros.h"

#include "detail/os/exceptions.hpp"
#include "reporting/checks.hpp"

#ifdef CUGUARD_DETAIL_HAS_SOURCES
#include "../../src/reporting/checks.ipp"
#endif

#include "detail/base/restore_user_macros.h"
