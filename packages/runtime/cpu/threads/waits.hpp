// The ways in which a thread waits for others.
#pragma once

#include "../os/call_path.hpp"
#include "scheduler.hpp"

CUDA_ON_CPU_BEGIN

inline thread& begin_wait(unsigned warp_state::* way, const void* waits_for, const place& at) noexcept {
  const unsigned number = own_thread(at);
  grid.warps[number / warp_size].*way |= 1u << number % warp_size;
  thread& own = grid.threads[number];
  own.waits_for = waits_for;
  own.at = &at;
  return own;
}

// Gives the number of threads that voted.
inline int count_in_block(const void* barrier, bool vote, const place& at = place::here()) noexcept {
  thread& own = begin_wait(&warp_state::at_barrier, barrier, at);
  if (!grid.barrier) grid.barrier = barrier;
  grid.votes += vote;
  if (barrier == grid.barrier && ++grid.at_barrier == grid.size) release_block();
  suspend(own);
  return static_cast<int>(grid.last_votes);
}

inline void wait_for_block(const void* barrier, const place& at = place::here()) noexcept {
  count_in_block(barrier, false, at);
}

inline word meet_lanes(const warp_operation& operation, unsigned mask, const place& at, word brought,
                       unsigned source = 0) noexcept {
  thread& own = begin_wait(&warp_state::in_operation, &operation, at);
  const unsigned warp = grid.current.number / warp_size, lane = grid.current.number % warp_size;
  if (!(mask >> lane & 1))
    stop_grid({cudaErrorLaunchFailure, true, at, "lane {lane} is not in its own mask {mask}", 2, {lane, mask}, 2});
  own.mask = mask;
  own.brought = brought;
  own.source = source;
  const unsigned lanes = grid.size - warp * warp_size;
  release_lanes(warp, own, lanes < warp_size ? (1u << lanes) - 1 : ~0u);
  suspend(own);
  return own.result;
}

// Lanes that reach one function from two branches are not together, so their return addresses must agree too.
#ifdef __clang__
__attribute__((nomerge))
#endif
__attribute__((noinline)) inline unsigned
find_active_lanes(const void* call, const place& at = place::here()) noexcept {
  thread& own = begin_wait(&warp_state::in_activemask, call, at);
  own.brought = os::call_path(grid.running->first_frame_address);
  suspend(own);
  return static_cast<unsigned>(own.result);
}

// Lets every other thread of the block run as far as it can.
CUDA_ON_CPU_COLD void give_way(const place& at = place::here()) noexcept {
  suspend(begin_wait(&warp_state::giving_way, nullptr, at));
}

// A thread whose atomics keep changing nothing may be spinning on a lock or a flag that another has to release.
inline void after_atomic(bool has_changed) noexcept {
  if (!is_in_kernel) return;
  grid.polls = has_changed || grid.poller != grid.current.number ? 0 : grid.polls + 1;
  grid.poller = grid.current.number;
  if (grid.polls % 16 == 15) give_way();
}

CUDA_ON_CPU_END
