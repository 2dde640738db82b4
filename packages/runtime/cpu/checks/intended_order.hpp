// Tells volatile data from a volatile flag. A flag is read in no order with its write. But if the writer goes on to an
// atomic that the reader has seen, the program counts on that order, and needs a fence to get it.
//
//   parts[block] = sum;  atomicInc(&done, last);   // `parts` is volatile, and a __threadfence() is missing
#pragma once

#include "flag_order.hpp"

CUDA_ON_CPU_BEGIN
namespace checking {

// The order that a grid would have with a fence before each atomic.
class intended_order {
 public:
  explicit intended_order(block_order& block) noexcept : block_(block), flags_(block) {}

  void begin_block() noexcept { has_volatile_store_ = needs_fence_ = false, flags_.begin_block(); }
  void synchronize_block() { flags_.synchronize_block(); }
  void end_grid() { flags_.end_grid(); }

  // Notes an atomic or volatile access. Only a block with volatile stores releases, so other kernels need no memory.
  void add(past_access own, address start, std::size_t bytes, bool is_shared) {
    if (own.kind == access_kind::volatile_write && !is_shared) has_volatile_store_ = needs_fence_ = true;
    if (own.kind == access_kind::volatile_write || own.kind == access_kind::volatile_read) return;
    own.publishes_to = has_volatile_store_ && is_write(own.kind) ? scope::device : scope::none;
    if (std::exchange(needs_fence_, false)) flags_.fence(scope::device), own.time = block_.time();
    flags_.add(own, start, bytes, is_shared);
  }

  // Whether the running thread's read is meant to follow a write.
  bool includes(const past_access& earlier, const past_access& own) const {
    return is_write(earlier.kind) && flags_.follows(earlier, own);
  }

 private:
  block_order& block_;
  flag_order flags_;
  bool has_volatile_store_ = false;
  bool needs_fence_ = false;  // there is a store since the last one, so a thread that only spins adds no releases
};

}  // namespace checking
CUDA_ON_CPU_END
