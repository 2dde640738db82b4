// What a device thread does when a guard fails: leave one whole report, and then stop the kernel or go on.
#pragma once

#ifdef __CUDACC__

#include <cstdio>

#include "../guards/fault_writer.cuh"
#include "../guards/file_token.hpp"

CUGUARD_DETAIL_BEGIN
namespace detail {

// Not clock64(), which restarts in the middle of a kernel where other processes fault on the same GPU.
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

// For a fault that the host will not get. Its message becomes a format first, because whatever stayed in a register
// across a printf would count towards the registers of every guarded kernel.
__device__ inline void print_fault(const fault_record& fault) {
  static char format[2 * sizeof fault.message + 8 * value_capacity];
  char* to = format;
  const violation& found = fault.found;
  unsigned next = 0;
#pragma unroll 1
  for (const char* from = fault.message; *from != '\0' || next < found.type.count();) {
    const unsigned length = placeholder_length(from);
    if (next < found.type.count() && (length != 0 || *from == '\0')) {
      to = copy_text(to, 16, found.type.conversion(next++) + (length != 0 ? 2 : 0));
      from += length;
    } else if ((*to++ = *from++) == '%') {
      *to++ = '%';
    }
  }
  printf("cuguard: %s in device function %s\n  %s", found.type.headline(), fault.function, found.type.axis_prefix());
  printf(format, found.values[0], found.values[1], found.values[2], found.values[3]);  // a double goes as its bits
  printf("\n  at        %s:%d, block (%u,%u,%u), thread (%u,%u,%u)\n", fault.file, fault.line, blockIdx.x, blockIdx.y,
         blockIdx.z, threadIdx.x, threadIdx.y, threadIdx.z);
}

// False for all but one thread. A trap from any other could cut its report short, so they wait for its trap.
__device__ inline bool is_elected() {
  static unsigned election = vacant;
  if (atomicCAS(&election, vacant, being_written) == vacant) return true;
  wait_until_written(election);
  return false;
}

__device__ inline fault_record& elected_fault() {
  static fault_record fault;
  return fault;
}

// Before Volta, the elected thread cannot run while one of its own warp waits. Leaving lets it go on.
[[noreturn]] __device__ __forceinline__ void end_thread() {
  asm volatile("exit;");
  __builtin_unreachable();
}

// A kernel has the registers of the hungriest function that it can call. So to stop or to skip takes two calls with few
// arguments, all of them scalars. These functions are static because each file has its own token.
[[maybe_unused]] static __device__ __noinline__ bool start_stop(unsigned type, unsigned long long a,
                                                                unsigned long long b, unsigned long long c,
                                                                unsigned long long d) {
  if (!is_elected()) return false;
  elected_fault().found = {{type}, {a, b, c, d}};
  return true;
}

[[maybe_unused]] static __device__ __noinline__ void finish_stop(guard_token token, const char* message,
                                                                 const char* file, int line, const char* function) {
  if (token == 0) token = file_token;
  auto* const records = reinterpret_cast<fault_records*>(token & address_bits);
  // A kernel from another file, or on another device, may have taken the record.
  const bool has_record = records && claim<unsigned>(records->stopped.state, being_written) == vacant;
  if (has_record) records->stopped.found = elected_fault().found;
  write_fault(has_record ? records->stopped : elected_fault(), token, message, {file, line, function});
  if (records) wait_until_written(records->stopped.state);
  if (!has_record) print_fault(elected_fault());
  __trap();
}

[[noreturn]] __device__ __forceinline__ void stop_kernel(guard_token token, const violation& found, const char* message,
                                                         const call_site& at) {
  const auto& [a, b, c, d] = found.values;
  if (start_stop(found.type.bits, a, b, c, d)) finish_stop(token, message, at.file, at.line, at.function);
  end_thread();  // ptxas takes every call to return, and would otherwise keep the kernel's registers alive through both
}

// Gives a record for a token's first failure since the host last looked, and otherwise null. With no token the host
// would never know, so the kernel has to stop after all.
[[maybe_unused]] static __device__ __noinline__ fault_record* start_skip(guard_token token) {
  if (token == 0) token = file_token;
  if (token != 0) return claim_skip(token);
  if (!is_elected()) end_thread();
  return &elected_fault();
}

[[maybe_unused]] static __device__ __noinline__ void finish_skip(fault_record& record, guard_token token,
                                                                 const char* message, const char* file, int line,
                                                                 const char* function) {
  write_fault(record, token, message, {file, line, function});
  if (&record != &elected_fault()) return;
  print_fault(record);
  __trap();
}

__device__ __forceinline__ void note_skip(guard_token token, const violation& found, const char* message,
                                          const call_site& at) {
  if (fault_record* const record = start_skip(token)) {
    record->found = found;
    finish_skip(*record, token, message, at.file, at.line, at.function);
  }
}

}  // namespace detail
CUGUARD_DETAIL_END

#endif
