// A stack of its own, for a thread that has to wait. swapcontext would make a system call at every switch.
#pragma once

#include <cstddef>

#include "checkers.hpp"
#include "pages.hpp"

// Pushes the registers that a call must keep, stores the stack pointer in *save, and pops them from `resume`.
extern "C" __attribute__((visibility("hidden"))) void cuda_on_cpu_switch(void** save, void* resume) noexcept;

asm(R"(
.ifndef cuda_on_cpu_switch
.pushsection .text.cuda_on_cpu_switch, "axG", %progbits, cuda_on_cpu_switch, comdat
.weak cuda_on_cpu_switch
.hidden cuda_on_cpu_switch
.type cuda_on_cpu_switch, %function
.p2align 4
cuda_on_cpu_switch:
)"
#if defined(__x86_64__)
    R"(
  push %rbp; push %rbx; push %r12; push %r13; push %r14; push %r15
  mov %rsp, (%rdi)
  mov %rsi, %rsp
  pop %r15; pop %r14; pop %r13; pop %r12; pop %rbx; pop %rbp
  ret
)"
#define CUDA_ON_CPU_FRAME 8, 6
#elif defined(__aarch64__)
    R"(
  stp x29, x30, [sp, #-160]!
  stp x19, x20, [sp, #16]; stp x21, x22, [sp, #32]; stp x23, x24, [sp, #48]; stp x25, x26, [sp, #64]
  stp x27, x28, [sp, #80]; stp d8, d9, [sp, #96]; stp d10, d11, [sp, #112]; stp d12, d13, [sp, #128]
  stp d14, d15, [sp, #144]
  mov x2, sp; str x2, [x0]
  mov sp, x1
  ldp x19, x20, [sp, #16]; ldp x21, x22, [sp, #32]; ldp x23, x24, [sp, #48]; ldp x25, x26, [sp, #64]
  ldp x27, x28, [sp, #80]; ldp d8, d9, [sp, #96]; ldp d10, d11, [sp, #112]; ldp d12, d13, [sp, #128]
  ldp d14, d15, [sp, #144]
  ldp x29, x30, [sp], #160
  ret
)"
#define CUDA_ON_CPU_FRAME 20, 1
#else
#error "-DCUGUARD_CPU needs an x86-64 or 64-bit Arm processor"
#endif
    R"(
.size cuda_on_cpu_switch, . - cuda_on_cpu_switch
.popsection
.endif
)");

CUDA_ON_CPU_BEGIN
namespace os {

// The words that a new stack starts with, and the one among them that the first switch returns to.
constexpr struct {
  unsigned words, entry;
} first_frame{CUDA_ON_CPU_FRAME};
#undef CUDA_ON_CPU_FRAME

constexpr std::size_t stack_bytes = 256 * 1024;  // and as many again below it, which fault

// One that was never started stands for the stack of the launching thread.
class fiber {
 public:
  // `entry` must call arrive(), and never return. False if there is no memory. The stack is never freed.
  bool start(void (*entry)(), unsigned number) noexcept {
    char* const all = reserve_pages(2 * stack_bytes);
    if (!all) return false;
    char* const bottom = all + stack_bytes;
    if (!open_pages(bottom, stack_bytes)) return release_pages(all, 2 * stack_bytes), false;
    bottom_ = bottom;
    bytes_ = stack_bytes;
    tell_valgrind(register_stack, bottom, reinterpret_cast<std::uintptr_t>(bottom + stack_bytes - 1));

    // Stacks that all began at the top of a page would share a few lines of the cache.
    void** const frame =
        reinterpret_cast<void**>(bottom + stack_bytes - 256 - number * 5 % 64 * 64) - first_frame.words;
    frame[first_frame.entry] = reinterpret_cast<void*>(entry);
    pointer_ = frame;
    return true;
  }

  // Leaves this fiber, and returns when another switches to it.
  void switch_to(fiber& next) noexcept {
    next.previous_ = this;
    if (has_address_sanitizer()) announce_switch(&sanitizer_frames_, next.bottom_, next.bytes_);
    cuda_on_cpu_switch(&pointer_, next.pointer_);
    arrive();
  }

  void arrive() noexcept {
    if (has_address_sanitizer()) confirm_switch(sanitizer_frames_, &previous_->bottom_, &previous_->bytes_);
  }

  bool overflows_at(std::uintptr_t address) const noexcept {
    return reinterpret_cast<std::uintptr_t>(bottom_) - address <= stack_bytes;
  }

  fiber* next_idle = nullptr;
  const void* first_frame_address = nullptr;

 private:
  void* pointer_ = nullptr;
  const void* bottom_ = nullptr;
  std::size_t bytes_ = 0;
  fiber* previous_ = nullptr;
  void* sanitizer_frames_ = nullptr;
};

}  // namespace os
CUDA_ON_CPU_END
