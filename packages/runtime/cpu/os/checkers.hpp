// Talks to AddressSanitizer and valgrind. Neither one's headers are needed, and without them this does nothing.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>

#include "../table.hpp"

CUDA_ON_CPU_BEGIN
namespace os {

// AddressSanitizer's functions. They are null in a program that is built without it.
__attribute__((weak)) void announce_switch(void** frames, const void* bottom, std::size_t bytes) noexcept
    __asm__("__sanitizer_start_switch_fiber");
__attribute__((weak)) void confirm_switch(void* frames, const void** left_bottom, std::size_t* left_bytes) noexcept
    __asm__("__sanitizer_finish_switch_fiber");
__attribute__((weak)) char* first_poisoned_byte(void* start, std::size_t bytes) noexcept
    __asm__("__asan_region_is_poisoned");

__attribute__((weak)) const char* locate_address(std::uintptr_t address, char* name, std::size_t name_bytes,
                                                 const void** start, std::size_t* bytes) noexcept
    __asm__("__asan_locate_address");

__attribute__((weak)) int is_poisoned(std::uintptr_t byte) noexcept __asm__("__asan_address_is_poisoned");

inline bool has_address_sanitizer() noexcept { return first_poisoned_byte != nullptr; }

// Returns a variable's size without its red zone, which clang counts into the size of the symbol.
inline std::size_t usable_bytes(char* start, std::size_t bytes) noexcept {
  const char* const end = has_address_sanitizer() ? first_poisoned_byte(start, bytes) : nullptr;
  return end ? static_cast<std::size_t>(end - start) : bytes;
}

// The live object on the host's heap that holds a byte, as AddressSanitizer knows it. Its start is null if
// there is none.
CUDA_ON_CPU_COLD range heap_object_at(std::uintptr_t byte) noexcept {
  range found{};
  char name[1];
  const char* const kind = locate_address(byte, name, sizeof name, &found.start, &found.bytes);
  return std::strcmp(kind, "heap") == 0 && !first_poisoned_byte(reinterpret_cast<void*>(byte), 1) ? found : range{};
}

enum valgrind_request : std::uintptr_t {
  register_stack = 0x1501,
  disable_errors = 0x1801,
  mark_undefined = 0x4d430001,
  mark_defined
};

// Makes a client request. valgrind recognises this sequence of rotations, which has no effect on a real processor.
inline void tell_valgrind(valgrind_request request, const void* start, std::uintptr_t operand) noexcept {
  const std::uintptr_t words[6] = {request, reinterpret_cast<std::uintptr_t>(start), operand};
#ifdef __x86_64__
  asm volatile("rolq $3, %%rdi; rolq $13, %%rdi; rolq $61, %%rdi; rolq $51, %%rdi; xchgq %%rbx, %%rbx"
               :
               : "a"(words)
               : "rdx", "cc", "memory");
#else
  asm volatile(
      "mov x4, %0; ror x12, x12, #3; ror x12, x12, #13; ror x12, x12, #51; ror x12, x12, #61; orr x10, x10, x10"
      :
      : "r"(words)
      : "x3", "x4", "cc", "memory");
#endif
}

// While this exists, valgrind does not report the thread's uses of uninitialised memory.
struct unchecked_reads {
  unchecked_reads() noexcept { tell_valgrind(disable_errors, reinterpret_cast<void*>(1), 0); }
  ~unchecked_reads() { tell_valgrind(disable_errors, reinterpret_cast<void*>(-1), 0); }
};

// Marks memory as uninitialised. It sets every bit, which reads as NaN in a floating-point number, and as an index that
// no guard lets through. valgrind is told too, and reports a use of the values.
inline void poison(void* start, std::size_t bytes) noexcept {
  if (bytes == 0) return;
  std::memset(start, 0xff, bytes);
  tell_valgrind(mark_undefined, start, bytes);
}

// Whether poisoned memory has been given another value since.
CUDA_ON_CPU_COLD bool was_written(const char* start, std::size_t bytes) noexcept {
  tell_valgrind(mark_defined, start, bytes);
  const bool is_written = bytes > 0 && (*start != '\xff' || std::memcmp(start, start + 1, bytes - 1) != 0);
  tell_valgrind(mark_undefined, start, bytes);
  return is_written;
}

}  // namespace os
CUDA_ON_CPU_END
