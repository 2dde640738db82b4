// The functions that code compiled with -fsanitize=thread calls at each access. They take the place of
// ThreadSanitizer's own library, which can tell only 256 threads apart, and so loses the races between blocks that have
// a barrier.
#pragma once

#include <cstdint>

#include "accesses.hpp"

CUDA_ON_CPU_BEGIN
namespace checking {

#ifdef CUGUARD_CPU_CHECK_MEMORY
extern "C" void __real___asan_loadN(void*, std::size_t);
extern "C" void __real___asan_storeN(void*, std::size_t);
#endif

// Under the memory check, a file with this instrumentation has none from AddressSanitizer, which is asked here instead.
[[gnu::always_inline]] inline void on_instrumented_access(const volatile void* start, std::size_t bytes,
                                                          access_kind kind, const void* code) {
  on_access(start, bytes, kind, code);
#ifdef CUGUARD_CPU_CHECK_MEMORY
  if (current_actor != actor::backend)
    (is_write(kind) ? __real___asan_storeN : __real___asan_loadN)(const_cast<void*>(start), bytes);
#endif
}

// A thread may be spinning on a volatile flag, or count on the lanes of its warp being in step. The race check reports
// the latter, and any other build keeps the lanes in step.
[[gnu::always_inline]] inline void on_volatile_access(const void* start, std::size_t bytes, access_kind kind,
                                                      const void* code) {
  if (current_actor == actor::kernel && !is_local(address_of(start))) {
#ifdef CUGUARD_CPU_CHECK_RACES
    const acting_as backend(actor::backend);
    after_atomic(is_write(kind));
#else
    acting_as{actor::backend}, count_poll(is_write(kind));
    yield_to_block(place::here(), code);
#endif
  }
  on_instrumented_access(start, bytes, kind, code);
  if (is_write(kind)) on_signal(start);
}

inline void on_fence(int order) noexcept {
  if (current_actor == actor::kernel && order >= __ATOMIC_RELEASE) the_check().fence();
}

[[gnu::always_inline]] inline void on_atomic(const volatile void* start, std::size_t bytes, access_kind kind, int order,
                                             const void* code) {
  if (is_write(kind)) on_fence(order);
  on_instrumented_access(start, bytes, kind, code);
  if (is_write(kind)) on_signal(start);
}

#define CUDA_ON_CPU_CALLER __builtin_return_address(0)

#define CUDA_ON_CPU_ACCESS(prefix, bytes, handler, read_kind, write_kind)                                         \
  void __tsan_##prefix##read##bytes(void* at) { handler(at, bytes, access_kind::read_kind, CUDA_ON_CPU_CALLER); } \
  void __tsan_##prefix##write##bytes(void* at) { handler(at, bytes, access_kind::write_kind, CUDA_ON_CPU_CALLER); }

#define CUDA_ON_CPU_ACCESSES(bytes)                                                       \
  CUDA_ON_CPU_ACCESS(, bytes, on_instrumented_access, read, write)                        \
  CUDA_ON_CPU_ACCESS(unaligned_, bytes, on_instrumented_access, read, write)              \
  CUDA_ON_CPU_ACCESS(volatile_, bytes, on_volatile_access, volatile_read, volatile_write) \
  CUDA_ON_CPU_ACCESS(unaligned_volatile_, bytes, on_volatile_access, volatile_read, volatile_write)

#define CUDA_ON_CPU_UPDATE(bits, name, builtin, kind)                                                           \
  std::uint##bits##_t __tsan_atomic##bits##_##name(volatile std::uint##bits##_t* at, std::uint##bits##_t value, \
                                                   int order) {                                                 \
    on_atomic(at, sizeof *at, access_kind::kind, order, CUDA_ON_CPU_CALLER);                                    \
    return __atomic_##builtin(at, value, __ATOMIC_SEQ_CST);                                                     \
  }

#define CUDA_ON_CPU_SWAP(bits, name)                                                                                 \
  int __tsan_atomic##bits##_compare_exchange_##name(volatile std::uint##bits##_t* at, std::uint##bits##_t* expected, \
                                                    std::uint##bits##_t value, int order, int) {                     \
    on_atomic(at, sizeof *at, access_kind::compare_and_swap, order, CUDA_ON_CPU_CALLER);                             \
    return __atomic_compare_exchange_n(at, expected, value, false, __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST);              \
  }

#define CUDA_ON_CPU_ATOMICS(bits)                                                                                  \
  std::uint##bits##_t __tsan_atomic##bits##_load(const volatile std::uint##bits##_t* at, int order) {              \
    on_atomic(at, sizeof *at, access_kind::atomic_read, order, CUDA_ON_CPU_CALLER);                                \
    return __atomic_load_n(at, __ATOMIC_SEQ_CST);                                                                  \
  }                                                                                                                \
  void __tsan_atomic##bits##_store(volatile std::uint##bits##_t* at, std::uint##bits##_t value, int order) {       \
    on_atomic(at, sizeof *at, access_kind::exchange, order, CUDA_ON_CPU_CALLER);                                   \
    __atomic_store_n(at, value, __ATOMIC_SEQ_CST);                                                                 \
  }                                                                                                                \
  std::uint##bits##_t __tsan_atomic##bits##_compare_exchange_val(                                                  \
      volatile std::uint##bits##_t* at, std::uint##bits##_t expected, std::uint##bits##_t value, int order, int) { \
    on_atomic(at, sizeof *at, access_kind::compare_and_swap, order, CUDA_ON_CPU_CALLER);                           \
    return __sync_val_compare_and_swap(at, expected, value);                                                       \
  }                                                                                                                \
  CUDA_ON_CPU_SWAP(bits, strong)                                                                                   \
  CUDA_ON_CPU_SWAP(bits, weak)                                                                                     \
  CUDA_ON_CPU_UPDATE(bits, exchange, exchange_n, exchange)                                                         \
  CUDA_ON_CPU_UPDATE(bits, fetch_add, fetch_add, atomic_write)                                                     \
  CUDA_ON_CPU_UPDATE(bits, fetch_sub, fetch_sub, atomic_write)                                                     \
  CUDA_ON_CPU_UPDATE(bits, fetch_and, fetch_and, atomic_write)                                                     \
  CUDA_ON_CPU_UPDATE(bits, fetch_or, fetch_or, atomic_write)                                                       \
  CUDA_ON_CPU_UPDATE(bits, fetch_xor, fetch_xor, atomic_write)                                                     \
  CUDA_ON_CPU_UPDATE(bits, fetch_nand, fetch_nand, atomic_write)

extern "C" {

CUDA_ON_CPU_ACCESSES(1)
CUDA_ON_CPU_ACCESSES(2)
CUDA_ON_CPU_ACCESSES(4)
CUDA_ON_CPU_ACCESSES(8)
CUDA_ON_CPU_ACCESSES(16)
CUDA_ON_CPU_ATOMICS(8)
CUDA_ON_CPU_ATOMICS(16)
CUDA_ON_CPU_ATOMICS(32)
CUDA_ON_CPU_ATOMICS(64)

void __tsan_read_range(void* at, std::size_t bytes) {
  on_instrumented_access(at, bytes, access_kind::read, CUDA_ON_CPU_CALLER);
}
void __tsan_write_range(void* at, std::size_t bytes) {
  on_instrumented_access(at, bytes, access_kind::write, CUDA_ON_CPU_CALLER);
}

void* __tsan_memmove(void* to, const void* from, std::size_t bytes) {
  on_instrumented_access(from, bytes, access_kind::read, CUDA_ON_CPU_CALLER);
  on_instrumented_access(to, bytes, access_kind::write, CUDA_ON_CPU_CALLER);
  const acting_as backend(actor::backend);
  return std::memmove(to, from, bytes);
}

void* __tsan_memcpy(void*, const void*, std::size_t) __attribute__((alias("__tsan_memmove")));

void* __tsan_memset(void* to, int value, std::size_t bytes) {
  on_instrumented_access(to, bytes, access_kind::write, CUDA_ON_CPU_CALLER);
  const acting_as backend(actor::backend);
  return std::memset(to, value, bytes);
}

void __tsan_atomic_thread_fence(int order) { on_fence(order), __atomic_thread_fence(__ATOMIC_SEQ_CST); }
void __tsan_atomic_signal_fence(int) {}
void __tsan_vptr_read(void** at) { on_instrumented_access(at, sizeof *at, access_kind::read, CUDA_ON_CPU_CALLER); }
void __tsan_vptr_update(void** at, void*) {
  on_instrumented_access(at, sizeof *at, access_kind::write, CUDA_ON_CPU_CALLER);
}
void __tsan_init() {}

void __tsan_func_entry(void* code) {
  if (current_actor == actor::kernel) acting_as{actor::backend}, the_check().enter_function(code);
  if (current_actor == actor::callback) acting_as{actor::backend}, the_check().callback_runs();
}

void __tsan_func_exit() {
  if (current_actor == actor::kernel) acting_as{actor::backend}, the_check().leave_function();
}
}

}  // namespace checking
CUDA_ON_CPU_END
