// For code that C and C++ both compile.
#pragma once

#ifdef __cplusplus
#include "../base/config.hpp"
#define CUGUARD_DETAIL_BOTH_BEGIN \
  CUGUARD_DETAIL_BEGIN            \
  namespace detail {
#define CUGUARD_DETAIL_BOTH_END \
  }                             \
  CUGUARD_DETAIL_END
#define CUGUARD_DETAIL_BOTH CUGUARD_DETAIL_COLD
#else
#include <stdbool.h>
#define CUGUARD_DETAIL_BOTH_BEGIN
#define CUGUARD_DETAIL_BOTH_END
#define CUGUARD_DETAIL_BOTH __attribute__((cold)) static inline
#endif
