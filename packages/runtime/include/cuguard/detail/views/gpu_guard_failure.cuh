// What a device thread does when a guard fails: leave one whole report, and then stop the kernel or go on.
#pragma once

#include "fault_writer.cuh"
#include "file_token.hpp"

#ifdef __CUDACC__

CUGUARD_DETAIL_BEGIN
namespace detail {

// Reads the GPU's global timer. clock64() would not do: it restarts mid-kernel when other processes fault on the GPU.
__device__ __forceinline__ long long device_time_ns() {
  long long now;
  asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(now));
  return now;
}

// Waits for another thread to finish its report, for about a second at most.
__device__ inline void wait_until_written(const volatile unsigned& state) {
  const long long start = device_time_ns();
  while (state != written && device_time_ns() - start < 1'000'000'000) {
#if __CUDA_ARCH__ >= 700
    __nanosleep(100'000);
#endif
  }
}

// The details of a failed guard. They are kept in memory, since holding them in registers would raise the register
// count of every guarded kernel.
struct failed_guard {
  violation found;
  const char *message, *file, *function;
  int line;
};

// Stops the kernel with a failed assertion, which NDEBUG does not remove. Under MPS that ends this process's work
// alone, where a trap would end that of every process on the server.
static __device__ inline void fail_assertion(const failed_guard& failed) {
  static char text[stop_message_capacity];
  write_stop_message(text, failed.found, failed.message);
#if defined(__CUDACC_RTC__)
  __assertfail(text, failed.file, static_cast<unsigned>(failed.line), failed.function, sizeof(char));
#elif defined(__CUDA_ARCH__)
  __assert_fail(text, failed.file, static_cast<unsigned>(failed.line), failed.function);
#endif
}

// Picks the token to report with. A view with no launch site may have been made for another context, so the file's
// token, which always belongs to this context, is preferred then.
static __device__ __forceinline__ guard_token token_to_use(guard_token of_view) {
  return of_view % launch_site_count == 0 && file_token != 0 ? file_token | of_view >> 48 << 48 : of_view;
}

// Elects one failing thread to write the report, and returns true to it. The others wait before they get false, because
// stopping the kernel could cut the report short.
__device__ inline bool try_become_reporter() {
  static unsigned election = vacant;
  if (atomicCAS(&election, vacant, being_written) == vacant) return true;
  wait_until_written(election);
  return false;
}

__device__ inline failed_guard& elected_fault() {
  static failed_guard fault;
  return fault;
}

// Exits this thread. Before Volta, the elected thread cannot run while another thread of its warp waits, so that thread
// has to exit.
[[noreturn]] __device__ __forceinline__ void end_thread() {
  asm volatile("exit;");
  __builtin_unreachable();
}

// A kernel needs as many registers as the most demanding function that it can call. So stopping and skipping are each
// split into two calls with a few scalar arguments. These functions are static because each file has its own token.
[[maybe_unused]] static __device__ __noinline__ bool start_stop(unsigned type, unsigned long long a,
                                                                unsigned long long b, unsigned long long c,
                                                                unsigned long long d) {
  if (!try_become_reporter()) return false;
  elected_fault().found = {{type}, {a, b, c, d}};
  return true;
}

[[maybe_unused]] static __device__ __noinline__ void finish_stop(guard_token token, const char* message,
                                                                 const char* file, int line, const char* function) {
  token = token_to_use(token);
  failed_guard& failed = elected_fault();
  failed = {failed.found, message, file, function, line};
  if (auto* const records = reinterpret_cast<fault_records*>(token & address_bits)) {
    // A kernel from another file may have taken the record.
    if (claim<unsigned>(records->stopped.state, being_written) == vacant) {
      records->stopped.found = failed.found;
      write_fault(records->stopped, token, message, {file, line, function});
    }
    wait_until_written(records->stopped.state);
  }
  fail_assertion(failed);
}

__device__ __forceinline__ void record_stop(guard_token token, const violation& found, const char* message,
                                            const call_site& at) {
  const auto& [a, b, c, d] = found.values;
  if (start_stop(found.type.bits, a, b, c, d)) finish_stop(token, message, at.file, at.line, at.function);
}

// Returns where to store the violation, or null if the token already has a skip that the host has not read. Without a
// token the host could never learn of the skip, so finish_skip then stops the kernel instead.
[[maybe_unused]] static __device__ __noinline__ violation* start_skip(guard_token token) {
  token = token_to_use(token);
  if (token != 0) {
    fault_record* const record = claim_skip(token);
    return record ? &record->found : nullptr;
  }
  if (!try_become_reporter()) end_thread();
  return &elected_fault().found;
}

[[maybe_unused]] static __device__ __noinline__ void finish_skip(violation* found, guard_token token,
                                                                 const char* message, const char* file, int line,
                                                                 const char* function) {
  if (failed_guard& failed = elected_fault(); found == &failed.found) {
    failed = {failed.found, message, file, function, line};
    return fail_assertion(failed);
  }
  auto* const record = reinterpret_cast<fault_record*>(reinterpret_cast<char*>(found) - violation_offset);
  write_fault(*record, token, message, {file, line, function});
  raise_skip_signal(token_to_use(token));
}

__device__ __forceinline__ void record_skip(guard_token token, const violation& found, const char* message,
                                            const call_site& at) {
  if (violation* const place = start_skip(token)) {
    *place = found;
    finish_skip(place, token, message, at.file, at.line, at.function);
  }
}

}  // namespace detail
CUGUARD_DETAIL_END

#endif
