// Guards, shared memory and launches on the CPU. base/backend.hpp lists what this has to define.
#pragma once

#include <cstdio>

#include "../guards/fault_writer.cuh"
#include "../guards/guard_tokens.hpp"
#include "../guards/host_violation.hpp"

CUGUARD_DETAIL_BEGIN
namespace detail {

// The token of the launch that is running. A view's own also names its parameter, but only if that launch was given it.
CUGUARD_DETAIL_COLD guard_token running_token(guard_token of_view) noexcept {
  const guard_token running = cuda_on_cpu::own_launcher.token;
  if (running == 0 || (of_view ^ running) & address_bits) return running;
  const launch_site* const sites = reinterpret_cast<guard_memory*>(running & address_bits)->sites;
  const launch_site &given = sites[of_view % launch_site_count], &own = sites[running % launch_site_count];
  return given.kernel == own.kernel && given.where.file == own.where.file && given.where.line == own.where.line
             ? of_view
             : running;
}

CUGUARD_DETAIL_COLD void record_stop(guard_token token, const violation& found, const char* message,
                                     const call_site& at) noexcept {
  fault_record unseen;
  fault_record& record = token ? reinterpret_cast<fault_records*>(token & address_bits)->stopped : unseen;
  record.found = found;
  write_fault(record, token, message, at);
  if (token != 0 && found.type.kind() > violation_kind::bad_requirement) return;
  // What a GPU's driver prints for a guard's failed assertion.
  text words;
  add_message(words, nullptr, found, record.message);
  std::fprintf(stderr, "%s:%d: %s: block: [%u,%u,%u], thread: [%u,%u,%u] Assertion `cuguard: %s: %s` failed.\n",
               at.file, at.line, at.function, blockIdx.x, blockIdx.y, blockIdx.z, threadIdx.x, threadIdx.y, threadIdx.z,
               headline_of(found.type), words.c_str());
}

// For what the backend itself finds wrong.
CUGUARD_DETAIL_COLD void record_fault(const cuda_on_cpu::fault& fault) noexcept {
  unsigned forms = 0;
  for (unsigned i = 0; i < fault.count; ++i) {
    if (fault.hexadecimal >> i & 1) forms |= static_cast<unsigned>(value_form::address) << 2 * i;
  }
  const violation_kind kind = fault.is_divergence ? violation_kind::divergence : violation_kind::other_fault;
  const auto& [a, b, c, d] = fault.values;
  record_stop(running_token(0), {violation_type::of(kind, axis::none, fault.count, forms), {a, b, c, d}}, fault.message,
              {fault.at.file, fault.at.line, fault.at.function});
}

// Returns only from a skip. It takes scalars, since the compiler would fill in a structure even where the guard passes.
CUGUARD_DETAIL_MAY_FAIL CUGUARD_DETAIL_COLD void fail_guard(bool skips, guard_token token, unsigned type,
                                                            cuda_on_cpu::word a, cuda_on_cpu::word b,
                                                            cuda_on_cpu::word c, cuda_on_cpu::word d,
                                                            const char* message, const char* file, int line,
                                                            const char* function) {
  const violation found{{type}, {a, b, c, d}};
  const call_site at{file, line, function};
  if (!cuda_on_cpu::is_in_kernel) raise_violation(found, message, at);
  token = running_token(token);
  if (!skips || token == 0) {
    record_stop(token, found, message, at);
    cuda_on_cpu::leave_grid(cudaErrorAssert);
  }
  if (fault_record* const record = claim_skip(token)) {
    record->found = found;
    write_fault(*record, token, message, at);
    raise_skip_signal(token);
  }
}

template <guard_mode Mode>
CUGUARD_DETAIL_MAY_FAIL CUGUARD_DETAIL_INLINE void on_violation(guard_token token, const violation& found,
                                                                const char* message, const call_site& at) {
  const auto& [a, b, c, d] = found.values;
  fail_guard(Mode == guard_mode::skip, token, found.type.bits, a, b, c, d, message, at.file, at.line, at.function);
  if (Mode != guard_mode::skip) __builtin_unreachable();
}

template <class T>
CUGUARD_DETAIL_INLINE T& skipped_element(T*) noexcept {
  return stand_in<T>();
}

CUGUARD_DETAIL_INLINE guard_token new_view_token() noexcept { return cuda_on_cpu::is_in_kernel ? 0 : view_token(0); }

CUGUARD_DETAIL_INLINE unsigned char* dynamic_shared_start() noexcept { return cuda_on_cpu::grid.shared; }
CUGUARD_DETAIL_INLINE std::size_t dynamic_shared_size() noexcept { return cuda_on_cpu::grid.shared_bytes; }

template <class Kernel>
const void* address_of(Kernel* kernel) noexcept {
  return cuda_on_cpu::enter_kernel(kernel);
}

CUGUARD_DETAIL_LOCAL void before_launch(const context_info& context, const void* kernel,
                                        source_location where) noexcept {
  if (!cuda_on_cpu::is_in_kernel)
    cuda_on_cpu::own_launcher = {record_fault, launch_token(context, kernel, nullptr, where)};
}

}  // namespace detail
CUGUARD_DETAIL_END
