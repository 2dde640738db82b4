// The code that the checks for C and for C++ both use.
#pragma once

#include "failure/runtime_statuses.h"
#include "os/run_interface.h"
#include "reporting/report_file.h"
