// The ways in which a thread waits for others.
#pragma once

#include "../os/call_path.hpp"
#include "scheduler.hpp"

CUDA_ON_CPU_BEGIN

// Marks the calling thread as waiting in the given way, and returns its state. The caller then suspends it.
inline thread& begin_wait(unsigned warp_state::* way, const void* waits_for, const place& at) noexcept {
  const unsigned number = current_thread_number(at);
  grid.warps[number / warp_size].*way |= 1u << number % warp_size;
  thread& own = grid.threads[number];
  own.waits_for = waits_for;
  own.at = &at;
  return own;
}

// Waits at a barrier for the whole block, and returns the number of threads whose `vote` was true.
inline int count_in_block(const void* barrier, bool vote, bool is_syncthreads,
                          const place& at = place::here()) noexcept {
  const scheduling_as backend(actor::backend);
  thread& own = begin_wait(&warp_state::at_barrier, barrier, at);
  own.is_at_syncthreads = is_syncthreads;
  if (!grid.barrier) grid.barrier = barrier;
  grid.votes += vote;
  if (barrier == grid.barrier && ++grid.at_barrier == grid.size) release_block();
  suspend(own);
  return static_cast<int>(grid.last_votes);
}

inline void wait_at_syncthreads(const void* barrier, const place& at = place::here()) noexcept {
  count_in_block(barrier, false, true, at);
}

inline void wait_for_block(const void* barrier, const place& at = place::here()) noexcept {
  count_in_block(barrier, false, false, at);
}

// Waits for the lanes of `mask` to reach the same warp operation, and returns this lane's result.
inline word run_warp_operation(const warp_operation& operation, unsigned mask, const place& at, word lane_input,
                               unsigned source = 0) noexcept {
  const scheduling_as backend(actor::backend);
  thread& own = begin_wait(&warp_state::in_operation, &operation, at);
  const unsigned warp = grid.current.number / warp_size, lane = grid.current.number % warp_size;
  if (!(mask >> lane & 1))
    stop_grid({cudaErrorLaunchFailure, true, at, "lane {lane} is not in its own mask {mask}", 2, {lane, mask}, 2});
  own.mask = mask;
  own.lane_input = lane_input;
  own.source = source;
  const unsigned lanes = grid.size - warp * warp_size;
  release_lanes(warp, own, lanes < warp_size ? (1u << lanes) - 1 : ~0u);
  suspend(own);
  return own.result;
}

// Implements __activemask. Lanes that reach one function from two branches are not converged, so their return addresses
// must agree too.
#ifdef __clang__
__attribute__((nomerge))
#endif
__attribute__((noinline)) inline unsigned
find_active_lanes(const void* call, const place& at = place::here()) noexcept {
  const scheduling_as backend(actor::backend);
  thread& own = begin_wait(&warp_state::in_activemask, call, at);
  own.lane_input = os::call_path(grid.running->first_frame_address);
  suspend(own);
  return static_cast<unsigned>(own.result);
}

// Lets every other thread of the block run as far as it can. With the address of the caller's code, it also keeps the
// lanes of a warp in step.
CUDA_ON_CPU_COLD void yield_to_block(const place& at = place::here(), const void* code = nullptr) noexcept {
  const scheduling_as backend(actor::backend);
  thread& own = begin_wait(&warp_state::yielding, nullptr, at);
  own.lane_input = reinterpret_cast<std::uintptr_t>(code);
  suspend(own);
}

// Deals with a block that has long done nothing but poll. If other blocks have yet to run, it is stopped. The last
// block can only be waiting for the host, where another thread may still release it.
CUDA_ON_CPU_COLD void report_long_poll() noexcept {
  const acting_as backend(actor::backend);
  if (grid.blocks_left == 0) {
    return warn_of_wait(nullptr,
                        "the kernel seems to wait for the host, but on the CPU its launch returns only when it ends, "
                        "and other threads' CUDA calls wait until then");
  }
  stop_grid(
      {cudaErrorLaunchFailure,
       false,
       {"", 0, "(unknown)"},
       "the block seems to wait for another or for the host, and the CPU runs one block at a time, during the launch"});
}

inline void count_poll(bool has_changed) noexcept {
  constexpr word most_polls = 1 << 25;
  grid.block_polls = has_changed ? 0 : grid.block_polls + 1;
  if (grid.block_polls == most_polls) report_long_poll();
}

// Runs after each atomic operation, and yields now and then if a thread's atomics keep changing nothing. That thread
// may be spinning on a lock or a flag that another has to release.
inline void after_atomic(bool has_changed) noexcept {
  if (!is_in_kernel) return;
  grid.is_block_scoped = grid.is_emulated_with_swap = false;
  count_poll(has_changed);
  grid.polls = has_changed || grid.poller != grid.current.number ? 0 : grid.polls + 1;
  grid.poller = grid.current.number;
  if (grid.polls % 16 == 15) yield_to_block();
}

CUDA_ON_CPU_END
