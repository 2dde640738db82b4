#pragma once

#include "launch_config.hpp"
#include "launch_limits.hpp"
#include "pending_error.hpp"
#include "span.hpp"

CUGUARD_DETAIL_BEGIN

namespace detail {

CUGUARD_DETAIL_COLD text name_launch(const void* kernel) noexcept {
  text name, phrase;
  add_kernel_name(kernel, name);
  return name.empty() ? phrase.add("the launch of a kernel") : phrase.add("the launch of kernel %s", name.c_str());
}

CUGUARD_DETAIL_COLD void add_extents(report& out, const char* name, const extents& shape) noexcept {
  const int shown = shape.axis[2].bits != 1 ? 3 : shape.axis[1].bits != 1 ? 2 : 1;
  out.rest().add(", %s ", name);
  for (int axis = 0; axis < shown; ++axis) {
    out.rest().add("%s%s%llu", axis > 0 ? "x" : "", shape.axis[axis].sign(), shape.axis[axis].magnitude());
  }
}

[[noreturn]] CUGUARD_DETAIL_COLD void raise_pending_before(const void* kernel, cudaError_t code,
                                                           source_location where) {
  raise_pending_error(code, name_launch(kernel).c_str(), where);
}

constexpr const char* not_a_kernel =
    "The runtime knows no such kernel. Pass a __global__ function, from the library that defines it.";

// `code` is cudaSuccess if cuguard refused the launch itself.
[[noreturn]] CUGUARD_DETAIL_COLD void raise_refused_launch(const void* kernel, const launch_request& request,
                                                           cudaError_t code) {
  settle(code);
  report out(error_kind::refused_launch, code == cudaSuccess ? cudaErrorInvalidValue : code, request.where);
  if (describe_outside_cause(out, "cudaLaunchKernel", false)) out.raise();

  text name;
  add_kernel_name(kernel, name);
  if (!name.empty()) out.fact("kernel", "%s", name.c_str());
  out.line("%s was refused", name_launch(kernel).c_str());
  const launch_limits limits = query_limits(kernel);
  const bool explained = describe_broken_limit(out, request, limits);
  out.place("at", request.where);
  if (!request.count.negative()) add_extents(out, "grid", request.grid);
  add_extents(out, "block", request.block);
  out.line("status    %s (%d), from %s", out.entry.name, out.entry.code,
           code == cudaSuccess ? "cuguard, before any launch" : "cudaLaunchKernel");
  if (!explained) out.line("%s", limits.is_no_kernel ? not_a_kernel : out.entry.advice);
  out.raise();
}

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

CUGUARD_DETAIL_LOCAL void submit(const void* kernel, const launch_request& request, void** arguments) {
  if (!is_well_formed(request)) raise_refused_launch(kernel, request, cudaSuccess);
  const cudaError_t code = cudaLaunchKernel(kernel, narrow(request.grid), narrow(request.block), arguments,
                                            static_cast<std::size_t>(request.shared_bytes.bits), request.stream);
  if (code != cudaSuccess) raise_refused_launch(kernel, request, code);
}

// Keeps a parameter out of deduction, so that its argument is converted at the call, as it is under chevrons.
template <class Parameter>
struct exactly {
  using type = Parameter;
};

}  // namespace detail

/// Launches `kernel`, and throws if CUDA refuses it or an earlier error is pending. Never synchronises.
template <class... Parameters>
CUGUARD_DETAIL_LOCAL void launch(void (*kernel)(Parameters...), const launch_config& config,
                                 typename detail::exactly<Parameters>::type... arguments) {
  const detail::launch_request& request = detail::request_of(config);
  const void* const function = reinterpret_cast<const void*>(kernel);

  const cudaError_t pending = cudaGetLastError();
  if (pending != cudaSuccess) detail::raise_pending_before(function, pending, request.where);
  if (request.has_count && request.count.bits == 0) return;

  if constexpr ((detail::is_view<Parameters> || ...)) {
    const detail::guard_token token = detail::launch_token(function, nullptr, request.where);
    (detail::view_access::set_token(arguments, token), ...);
  }
  void* addresses[] = {static_cast<void*>(__builtin_addressof(arguments))..., nullptr};
  detail::submit(function, request, addresses);
}

CUGUARD_DETAIL_END
