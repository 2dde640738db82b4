#pragma once

#include "../detail/base/config.hpp"

CUGUARD_DETAIL_BEGIN

/// What went wrong, as far as the evidence proves. Later versions may add kinds.
enum class error_kind {
  failed_call,         ///< the checked call itself failed
  pending_error,       ///< an earlier call failed, and nothing checked it
  refused_launch,      ///< a kernel never started
  bad_argument,        ///< cuguard refused the request before it reached CUDA
  out_of_bounds,       ///< a guard caught a bad index
  device_fault,        ///< GPU work failed, and no guard recorded why
  no_driver,           ///< no NVIDIA driver could be loaded
  old_driver,          ///< the driver is older than this program needs
  no_device,           ///< the driver shows no GPU, or is only the toolkit's stub
  out_of_memory,       ///< an allocation failed; thrown as an out_of_memory_error
  forked_process,      ///< CUDA cannot start in this process, which is a fork
  invalid_capture,     ///< another call invalidated a capture
  refused_update,      ///< an executable graph cannot take a change
  timeout,             ///< a deadline passed
  failed_process,      ///< a fresh process ended with neither a result nor a report
  invalid_view,        ///< a guard found that a view's shape, pitch or alignment does not suit its memory
  failed_requirement,  ///< the condition of a cuguard::require was false
  divergent_barrier,   ///< on the CPU backend, only some threads came to a barrier or a warp's operation
};

namespace detail {
// The name of each error_kind, in the enumeration's order.
constexpr const char* kind_names[] = {
    "failed_call",    "pending_error", "refused_launch", "bad_argument",  "out_of_bounds",      "device_fault",
    "no_driver",      "old_driver",    "no_device",      "out_of_memory", "forked_process",     "invalid_capture",
    "refused_update", "timeout",       "failed_process", "invalid_view",  "failed_requirement", "divergent_barrier"};
static_assert(sizeof kind_names / sizeof *kind_names == static_cast<int>(error_kind::divergent_barrier) + 1);
}  // namespace detail

CUGUARD_DETAIL_END
