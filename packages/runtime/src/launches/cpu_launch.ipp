// Tells the CPU backend how the next launch is to report a fault. On a GPU there is nothing to do.
#pragma once

#include <cuguard/detail/views/guard.hpp>

#include "../record/buffer_names.ipp"

#if CUGUARD_DETAIL_HAS_GPU

CUGUARD_DETAIL_SOURCE_BEGIN

inline void prepare_backend(const context_info&, const void*, source_location) noexcept {}

CUGUARD_DETAIL_SOURCE_END

#else

CUGUARD_DETAIL_COLD_BEGIN

// Returns the token that a failed guard reports with. That is the view's own, which also names its parameter, if the
// view was passed to the running launch. Otherwise it is the running launch's token, with the view's buffer name.
inline guard_token running_token(guard_token of_view) noexcept {
  const guard_token running = cuda_on_cpu::own_launcher.token;
  if (running == 0 || (of_view ^ running) & address_bits) return with_name_of(running, of_view);
  const launch_site* const sites = reinterpret_cast<guard_memory*>(running & address_bits)->sites;
  const launch_site &given = sites[of_view % launch_site_count], &own = sites[running % launch_site_count];
  return given.kernel == own.kernel && given.where.file == own.where.file && given.where.line == own.where.line
             ? of_view
             : with_name_of(running, of_view);
}

// Records a fault that the backend found and no guard did, such as a crash or a divergent barrier.
inline void record_fault(const cuda_on_cpu::fault& fault) noexcept {
  unsigned forms = 0;
  for (unsigned i = 0; i < fault.count; ++i) {
    if (fault.hexadecimal >> i & 1) forms |= static_cast<unsigned>(value_form::address) << 2 * i;
  }
  const violation_kind kind = fault.is_divergence ? violation_kind::divergence : violation_kind::other_fault;
  const auto& [a, b, c, d] = fault.values;
  record_stop(running_token(0), {violation_type::of(kind, axis::none, fault.count, forms), {a, b, c, d}}, fault.message,
              {fault.at.file, fault.at.line, fault.at.function});
}

inline void prepare_backend(const context_info& context, const void* kernel, source_location where) noexcept {
  if (!cuda_on_cpu::is_in_kernel)
    cuda_on_cpu::own_launcher = {record_fault, running_token, launch_token(context, kernel, nullptr, where)};
}

CUGUARD_DETAIL_COLD_END

#endif
