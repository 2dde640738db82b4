// The order in which blocks and threads run. A GPU promises none, so a kernel's result must not depend on it.
#pragma once

#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <utility>

CUDA_ON_CPU_BEGIN

class run_order {
 public:
  using number = unsigned long long;

  // Starts over for a grid of so many blocks, as CUGUARD_THREAD_ORDER says.
  void start(number blocks) noexcept {
    const char* const value = std::getenv("CUGUARD_THREAD_ORDER");
    is_reversed_ = value && std::strcmp(value, "reverse") == 0;
    is_seeded_ = value && *value && !value[std::strspn(value, "0123456789")];
    if (value && *value && !is_reversed_ && !is_seeded_ && std::strcmp(value, "forward") != 0) warn(value);
    blocks_ = blocks;
    step_ = is_reversed_ ? blocks - 1 : 1;
    block_ = is_reversed_ ? 0 : blocks - 1;
    if (!is_seeded_) return;

    state_ = 0;
    for (const char* digit = value; *digit; ++digit) state_ = 10 * state_ + static_cast<number>(*digit - '0');
    // A step that is coprime with the number of blocks visits each block once, and needs no table.
    block_ = random() % blocks;
    for (step_ = random() % blocks; !are_coprime(step_, blocks);) ++step_;
  }

  number next_block() noexcept { return block_ = block_ + step_ - (block_ + step_ >= blocks_ ? blocks_ : 0); }

  unsigned first_turn_of(unsigned thread, unsigned count) const noexcept {
    return is_reversed_ ? count - 1 - thread : thread;
  }

  // Shuffles the threads if CUGUARD_THREAD_ORDER is a seed. Otherwise it does nothing, and returns false.
  template <class Thread>
  bool shuffle(Thread* threads, unsigned count) noexcept {
    if (!is_seeded_) return false;
    for (unsigned i = 1; i < count; ++i) std::swap(threads[i], threads[(random() >> 32) * (i + 1) >> 32]);
    return true;
  }

 private:
  static bool are_coprime(number a, number b) noexcept { return b == 0 ? a == 1 : are_coprime(b, a % b); }

  number random() noexcept {
    number bits = state_ += 0x9e3779b97f4a7c15;
    bits = (bits ^ bits >> 32) * 0xd6e8feb86659fd93;
    bits = (bits ^ bits >> 32) * 0xd6e8feb86659fd93;
    return bits ^ bits >> 32;
  }

  void warn(const char* value) noexcept {
    if (has_warned_) return;
    has_warned_ = true;
    std::fprintf(stderr,
                 "cuguard: CUGUARD_THREAD_ORDER is \"%s\", which is not forward, reverse or a whole number, so threads "
                 "run forward\n",
                 value);
  }

  bool is_reversed_ = false, is_seeded_ = false, has_warned_ = false;
  number blocks_ = 0, block_ = 0, step_ = 0, state_ = 0;
};

CUDA_ON_CPU_END
