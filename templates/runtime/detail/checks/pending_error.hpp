// The runtime keeps each thread's last error until someone asks. It is all that a chevron launch leaves behind.
#pragma once

#include "check.hpp"

CUGUARD_DETAIL_BEGIN
namespace detail {

CUGUARD_DETAIL_RAISE void raise_pending_error(cudaError_t code, const char* next, source_location where) {
  report out(error_kind::pending_error, look_up(code), where);
  describe_pending_error(out, next);
  out.raise();
}

// Makes sure that an error found after `next` can only be its own.
CUGUARD_DETAIL_MAY_FAIL CUGUARD_DETAIL_LOCAL void require_nothing_pending(const char* next, source_location where) {
  const cudaError_t pending = cudaGetLastError();
  if (pending != cudaSuccess) raise_pending_error(pending, next, where);
}

// A wait says that results are ready, which is untrue if a launch before it was refused. CUDA's own waits miss that.
CUGUARD_DETAIL_MAY_FAIL CUGUARD_DETAIL_LOCAL void check_wait(cudaError_t code, const char* call, source_location where,
                                                             unsigned long long stream_id = 0) {
  check(code, call, where);
  require_nothing_pending(call, where);
  require_nothing_skipped(call, where, stream_id);
}

}  // namespace detail
CUGUARD_DETAIL_END
