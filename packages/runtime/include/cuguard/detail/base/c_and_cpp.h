// Macros for code that both C and C++ compile. In C++, that code is in the namespace `detail`.
#pragma once

#include "policy.h"

#ifdef __cplusplus
#include "config.hpp"
#define CUGUARD_DETAIL_C_BEGIN CUGUARD_DETAIL_COLD_BEGIN
#define CUGUARD_DETAIL_C_END CUGUARD_DETAIL_COLD_END
#define CUGUARD_DETAIL_C_FUNCTION inline
#else
#include <stdbool.h>
#define CUGUARD_DETAIL_C_BEGIN
#define CUGUARD_DETAIL_C_END
#define CUGUARD_DETAIL_C_FUNCTION __attribute__((cold)) static inline
#endif
