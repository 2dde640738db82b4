#pragma once

#include <stddef.h>

#include "../base/c_and_cpp.h"

CUGUARD_DETAIL_C_BEGIN

// One status in a library's generated table, which C and C++ share. A table ends with a row that has no name.
typedef struct cuguard_detail_status_row {
  int code;
  bool fatal;  // the context is lost
  const char* name;
  const char* advice;  // null if cuguard has none
} cuguard_detail_status_row;

CUGUARD_DETAIL_C_END
