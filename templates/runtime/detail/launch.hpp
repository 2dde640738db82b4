#pragma once

#include "launch_config.hpp"
#include "launch_report.hpp"
#include "result.hpp"
#include "span.hpp"

CUGUARD_DETAIL_BEGIN

namespace detail {

// CUDA judges the rest. It could not notice a number that was narrowed to 32 bits, or that a block with more than one
// row repeats the work of over().
CUGUARD_DETAIL_LOCAL bool is_well_formed(const launch_request& request) noexcept {
  unsigned long long all = request.shared_bytes.bits;
  for (int axis = 0; axis < 3; ++axis) all |= request.grid.axis[axis].bits | request.block.axis[axis].bits;
  const bool one_row = request.block.axis[1].bits == 1 && request.block.axis[2].bits == 1;
  return all >> 32 == 0 && (!request.has_count || (one_row && !request.count.negative()));
}

CUGUARD_DETAIL_LOCAL dim3 narrow(const extents& shape) noexcept {
  return {static_cast<unsigned>(shape.axis[0].bits), static_cast<unsigned>(shape.axis[1].bits),
          static_cast<unsigned>(shape.axis[2].bits)};
}

// `prepare` runs only if there is something to launch, and gives the views their tokens.
template <class Prepare>
CUGUARD_DETAIL_LOCAL launch_outcome submit(const void* kernel, const launch_request& request, void** arguments,
                                           Prepare prepare) noexcept {
  const cudaError_t pending = cudaGetLastError();
  if (pending != cudaSuccess) return {launch_outcome::error_was_pending, pending};
  if (request.has_count && request.count.bits == 0) return {launch_outcome::done, cudaSuccess};
  if (!is_well_formed(request)) return {launch_outcome::malformed, cudaErrorInvalidValue};
  prepare();
  const cudaError_t code = cudaLaunchKernel(kernel, narrow(request.grid), narrow(request.block), arguments,
                                            static_cast<std::size_t>(request.shared_bytes.bits), request.stream);
  return {code == cudaSuccess ? launch_outcome::done : launch_outcome::refused, code};
}

template <class... Arguments>
CUGUARD_DETAIL_LOCAL launch_outcome submit_with(const void* kernel, const launch_request& request,
                                                Arguments&... arguments) noexcept {
  void* addresses[] = {static_cast<void*>(__builtin_addressof(arguments))..., nullptr};
  return submit(kernel, request, addresses, [&] {
    if constexpr ((is_view<Arguments> || ...)) {
      const guard_token token = launch_token(kernel, nullptr, request.where);
      (view_access::set_token(arguments, token), ...);
    }
  });
}

CUGUARD_DETAIL_RAISE void raise_failed_launch(const void* kernel, const launch_request& request, launch_outcome outcome,
                                              const char* name = nullptr, const call_details* details = nullptr) {
  report out(error_kind::refused_launch, library<cudaError_t>::take(outcome.code), request.where);
  describe_failed_launch(out, kernel, request, outcome, name, details);
  out.raise();
}

CUGUARD_DETAIL_COLD result return_failed_launch(const void* kernel, const launch_request& request,
                                                launch_outcome outcome) {
  report out(error_kind::refused_launch, library<cudaError_t>::take(outcome.code), request.where);
  describe_failed_launch(out, kernel, request, outcome, nullptr, nullptr);
  return result_of(out);
}

// Keeps a parameter out of deduction, so that its argument is converted at the call, as it is under chevrons.
template <class Parameter>
struct exactly {
  using type = Parameter;
};

}  // namespace detail

/// Launches `kernel`, and fails if CUDA refuses it or an earlier error is pending. Never synchronises.
template <class... Parameters>
CUGUARD_DETAIL_MAY_FAIL CUGUARD_DETAIL_LOCAL void launch(void (*kernel)(Parameters...), const launch_config& config,
                                                         typename detail::exactly<Parameters>::type... arguments) {
  const detail::launch_request& request = detail::request_of(config);
  const void* const function = reinterpret_cast<const void*>(kernel);
  const detail::launch_outcome outcome = detail::submit_with(function, request, arguments...);
  if (outcome.how != outcome.done) detail::raise_failed_launch(function, request, outcome);
}

/// Like launch, but returns the failure, whatever the policy.
template <class... Parameters>
[[nodiscard]] CUGUARD_DETAIL_LOCAL result try_launch(void (*kernel)(Parameters...), const launch_config& config,
                                                     typename detail::exactly<Parameters>::type... arguments) {
  const detail::launch_request& request = detail::request_of(config);
  const void* const function = reinterpret_cast<const void*>(kernel);
  const detail::launch_outcome outcome = detail::submit_with(function, request, arguments...);
  return outcome.how == outcome.done ? result() : detail::return_failed_launch(function, request, outcome);
}

CUGUARD_DETAIL_END
