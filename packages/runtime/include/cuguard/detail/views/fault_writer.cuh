// How a thread of a kernel fills in a record for the host.
#pragma once

#include "../base/integer.hpp"
#include "../failure/fault_record.hpp"
#include "stop_message.hpp"

#if CUGUARD_DETAIL_HAS_KERNELS

CUGUARD_DETAIL_BEGIN
namespace detail {

// Copies a string. If it is too long, this keeps its end, which is the part of a path that matters. On overflow the
// copy restarts a little further into the string, since measuring the string would take a second loop.
[[maybe_unused]] static __device__ __noinline__ void copy_tail(char* to, unsigned capacity, const char* from) {
  CUGUARD_DETAIL_NO_UNROLL
  for (unsigned at = 0; (to[at] = from[at]) != '\0';) {
    if (++at == capacity) at = 0, from += capacity / 16;
  }
}

// Atomically sets a word in host memory to `value` if it is 0, and returns its old value. This is atomic only among the
// threads of one GPU.
template <class Word>
__device__ Word claim(Word& word, Word value) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 600
  return atomicCAS_system(&word, Word{0}, value);
#else
  return atomicCAS(&word, Word{0}, value);
#endif
}

// Sets a word in host memory once this thread's earlier writes can be seen there. A fence would do that too, but ptxas
// makes every atomic update wait for its result in a kernel that has a fence anywhere, which can slow it by a quarter.
__device__ inline void publish(unsigned& word, unsigned value) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 700
  asm volatile("st.release.sys.u32 [%0], %1;" ::"l"(&word), "r"(value) : "memory");
#else
  __threadfence_system();
  *static_cast<volatile unsigned*>(&word) = value;
#endif
}

// Completes a record whose `found` is set.
static __device__ inline void write_fault(fault_record& record, guard_token token, const char* message,
                                          const call_site& at) {
  // The texts come first, which with some compilers takes fewer registers.
  copy_text(record.message, sizeof record.message, message);
  copy_tail(record.function, sizeof record.function, at.function);
  copy_tail(record.file, sizeof record.file, at.file);
  record.site = static_cast<unsigned>(token % launch_site_count);
  record.line = at.line;
  record.block = blockIdx;
  record.thread = threadIdx;
  record.grid_shape = {gridDim.x, gridDim.y, gridDim.z};
  record.block_shape = {blockDim.x, blockDim.y, blockDim.z};
  publish(record.state, written);
}

// Claims a record for a skipped access. Null if the token already has one that the host has not read, or none is free.
__device__ inline fault_record* claim_skip(guard_token token) {
  fault_records& records = *reinterpret_cast<fault_records*>(token & address_bits);
  CUGUARD_DETAIL_NO_UNROLL
  for (unsigned i = 0; i < skip_capacity; ++i) {
    // The last record also covers the skips that found no room, so drop its origin: any wait may then report it.
    if (i == skip_capacity - 1) token &= address_bits | (launch_site_count - 1);
    unsigned long long holder = *static_cast<volatile unsigned long long*>(&records.claims[i]);
    if (holder == 0) holder = claim<unsigned long long>(records.claims[i], token);
    if (holder == 0) return &records.skipped[i];
    if (holder == token) break;
  }
  return nullptr;
}

// Tells the host's next check to look for skipped accesses. The record must be written first.
__device__ inline void raise_skip_signal(guard_token token) {
  publish(*reinterpret_cast<fault_records*>(token & address_bits)->skip_signal, 1);
}

// The object that a skipped access uses in place of its element. A const T has its own, which stays zero.
template <class T>
__device__ T& dummy_element() {
  alignas(T) static unsigned char bytes[sizeof(T)];
  return *reinterpret_cast<T*>(bytes);
}

}  // namespace detail
CUGUARD_DETAIL_END

#endif
