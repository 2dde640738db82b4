// The support for cuguard::checked and cuguard::owned. Each header in api/ includes it, and none of it needs cudart.
#pragma once

#include "base/hide_user_macros.h"

#include "../check.hpp"
#include "os/clock.hpp"
#include "owners/wrapper.hpp"

#ifdef CUGUARD_DETAIL_HAS_SOURCES
#include "../../../src/os/clock.ipp"
#include "../../../src/owners/releases.ipp"
#include "../../../src/reporting/arguments.ipp"
#endif

#include "base/restore_user_macros.h"
