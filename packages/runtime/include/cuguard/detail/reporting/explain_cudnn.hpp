// The explain_function for cuDNN: see failed_call.hpp.
#pragma once

#include <cudnn.h>

#include "report.hpp"

CUGUARD_DETAIL_BEGIN
namespace detail {

// Adds cuDNN's own message to a report.
CUGUARD_DETAIL_LOCAL bool explain_cudnn([[maybe_unused]] report& out, void*) noexcept {
#if CUDNN_MAJOR >= 9
  char last[1000] = "";
  cudnnGetLastErrorString(last, sizeof last);
  if (*last) {
    out.line("cuDNN's last error: %s", last);
    out.fact("last_error", "%s", last);
  }
#endif
  return false;
}

}  // namespace detail
CUGUARD_DETAIL_END
