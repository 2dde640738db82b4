// Wakes the threads that wait at barriers and in warp operations, or reports why none of them can ever go on.
#pragma once

#include <cstdio>
#include <cstring>

#include "grid.hpp"

CUDA_ON_CPU_BEGIN

// Iterates over the numbers of the bits that are set in a mask, in a range-for loop.
struct lanes_of {
  lanes_of begin() const noexcept { return *this; }
  lanes_of end() const noexcept { return {0}; }
  bool operator!=(lanes_of other) const noexcept { return mask != other.mask; }
  unsigned operator*() const noexcept { return static_cast<unsigned>(__builtin_ctz(mask)); }
  void operator++() noexcept { mask &= mask - 1; }

  unsigned mask;
};

// The lanes that take part in one warp operation. `lanes` points to lane 0 of the warp, and `members` is a mask.
struct lane_group {
  thread* lanes;
  unsigned members;
};

struct warp_operation {
  word (*result)(const lane_group&, const thread& own) noexcept;
  bool is_syncwarp = false;
};

inline void make_ready(const thread& waiting) noexcept {
  grid.ready[waiting.turn / 64] |= word{1} << waiting.turn % 64;
  if (waiting.turn / 64 < grid.first_ready) grid.first_ready = waiting.turn / 64;
}

inline void shuffle_turns() noexcept {
  if (!grid.order.shuffle(grid.turns, grid.size)) return;
  for (unsigned turn = 0; turn < grid.size; ++turn) grid.threads[grid.turns[turn].number].turn = turn;
}

// Completes a barrier, and makes every thread of the block ready.
inline void release_block() noexcept {
  if (has_check && checks) checks->synchronize_block();
  grid.last_votes = grid.votes;
  grid.at_barrier = grid.votes = grid.first_ready = 0;
  grid.barrier = nullptr;
  for (unsigned first = 0; first < grid.size; first += warp_size) grid.warps[first / warp_size].at_barrier = 0;
  for (unsigned first = 0; first < grid.size; first += 64)
    grid.ready[first / 64] = grid.size - first < 64 ? (word{1} << (grid.size - first)) - 1 : ~word{0};
  shuffle_turns();
}

// Completes the warp operation that `own` waits in, and returns true, if all the `living` lanes of its mask have
// reached it.
inline bool release_lanes(unsigned warp, const thread& own, unsigned living) noexcept {
  const lane_group group{grid.threads + warp * warp_size, own.mask & living};
  if (group.members & ~grid.warps[warp].in_operation) return false;
  for (const unsigned lane : lanes_of{group.members}) {
    if (group.lanes[lane].waits_for != own.waits_for || group.lanes[lane].mask != own.mask) return false;
  }
  const warp_operation& operation = *static_cast<const warp_operation*>(own.waits_for);
  for (const unsigned lane : lanes_of{group.members}) {
    group.lanes[lane].result = operation.result(group, group.lanes[lane]);
    make_ready(group.lanes[lane]);
  }
  if (has_check && checks) checks->synchronize_lanes(warp, group.members, operation.is_syncwarp);
  grid.warps[warp].in_operation &= ~group.members;
  return true;
}

// Completes every __activemask that a warp's lanes wait in, and returns false if there is none. Each lane gets the mask
// of the lanes that reached the same call by the same path: the most that could have been there together on a GPU.
inline bool release_active_lanes(unsigned warp) noexcept {
  thread* const lanes = grid.threads + warp * warp_size;
  const unsigned waiting = grid.warps[warp].in_activemask;
  for (const unsigned lane : lanes_of{waiting}) {
    lanes[lane].result = 0;
    for (const unsigned other : lanes_of{waiting})
      lanes[lane].result |=
          word{lanes[other].waits_for == lanes[lane].waits_for && lanes[other].lane_input == lanes[lane].lane_input}
          << other;
    make_ready(lanes[lane]);
  }
  grid.warps[warp].in_activemask = 0;
  return waiting != 0;
}

// Resumes the lanes of a warp that have yielded, and returns false if there is none. Of the lanes that keep in step,
// only those earliest in the code go on, so that lanes meet again after a branch as they do on a GPU. Those may be
// spinning for the others, which are therefore not held back for ever.
inline bool release_yielding_lanes(unsigned warp) noexcept {
  constexpr unsigned most_rounds_apart = 4096;
  warp_state& state = grid.warps[warp];
  const thread* const lanes = grid.threads + warp * warp_size;
  const unsigned waiting = state.yielding;
  unsigned& rounds_apart = grid.rounds_apart[warp];
  word earliest = ~word{0};
  for (const unsigned lane : lanes_of{rounds_apart < most_rounds_apart ? waiting : 0}) {
    if (lanes[lane].lane_input != 0 && lanes[lane].lane_input < earliest) earliest = lanes[lane].lane_input;
  }
  for (const unsigned lane : lanes_of{waiting}) {
    if (lanes[lane].lane_input > earliest) continue;
    make_ready(lanes[lane]);
    state.yielding &= ~(1u << lane);
  }
  rounds_apart = state.yielding != 0 ? rounds_apart + 1 : 0;
  return waiting != 0;
}

// Completes a barrier as a GPU does, which excuses the threads that have exited, and lets each warp wait at a
// __syncthreads of its own. Returns false if that frees no thread.
inline bool release_remaining_threads() noexcept {
  bool is_one_barrier = true, are_syncthreads = true;
  for (unsigned warp = 0; warp < most_warps; ++warp) {
    const thread* const lanes = grid.threads + warp * warp_size;
    const lanes_of waiting{grid.warps[warp].at_barrier};
    if (grid.warps[warp].in_operation != 0) return false;
    for (const unsigned lane : waiting) {
      if (lanes[lane].waits_for != lanes[*waiting].waits_for) return false;
      is_one_barrier &= lanes[lane].waits_for == grid.barrier;
      are_syncthreads &= lanes[lane].is_at_syncthreads;
    }
  }
  if (!is_one_barrier && !are_syncthreads) return false;
  if (has_check && checks) checks->synchronize_block();
  grid.last_votes = grid.votes;
  grid.at_barrier = grid.votes = 0;
  grid.barrier = nullptr;
  shuffle_turns();
  for (unsigned warp = 0; warp < most_warps; ++warp) {
    for (const unsigned lane : lanes_of{grid.warps[warp].at_barrier}) make_ready(grid.threads[warp * warp_size + lane]);
    grid.warps[warp].at_barrier = 0;
  }
  return true;
}

inline bool is_waiting(unsigned number) noexcept {
  const warp_state& warp = grid.warps[number / warp_size];
  return (warp.in_operation | warp.at_barrier) >> number % warp_size & 1;
}

// Stops the grid when its threads are deadlocked. It blames a warp operation if any thread waits in one, since that may
// be all that holds up a barrier.
[[noreturn]] CUDA_ON_CPU_COLD void report_divergence() noexcept {
  unsigned warp = 0, blamed = 0;
  while (warp < most_warps && grid.warps[warp].in_operation == 0) ++warp;
  const bool is_warp = warp < most_warps;
  if (is_warp) blamed = warp * warp_size + *lanes_of{grid.warps[warp].in_operation};
  while (!is_waiting(blamed)) ++blamed;
  const thread& own = grid.threads[blamed];

  unsigned needed = 0, here = 0, exited = 0;
  const place* other = nullptr;
  for (unsigned number = 0; number < grid.size; ++number) {
    if (is_warp && (number / warp_size != warp || !(own.mask >> number % warp_size & 1))) continue;
    const thread& each = grid.threads[number];
    ++needed;
    if (!is_waiting(number)) {
      ++exited;
    } else if (each.waits_for == own.waits_for && (!is_warp || each.mask == own.mask)) {
      ++here;
    } else if (!other) {
      other = each.at;
    }
  }

  char message[256];
  int length = std::snprintf(message, sizeof message, "only {waiting} of the %s came here",
                             is_warp ? "{threads} lanes of mask {mask}" : "block's {threads} threads");
  const auto add = [&](const char* format, auto... values) {
    length += std::snprintf(message + length, sizeof message - static_cast<unsigned>(length), format, values...);
  };
  if (exited > 0) add("; %u %s left the kernel", exited, exited == 1 ? "has" : "have");
  if (other) {
    const char* const slash = std::strrchr(other->file, '/');
    const unsigned rest = needed - here - exited;
    add("; %u %s elsewhere, as at %.100s:%d", rest, rest == 1 ? "waits" : "wait", slash ? slash + 1 : other->file,
        other->line);
  }
  grid.current = grid.turns[own.turn];
  stop_grid({cudaErrorLaunchFailure, true, *own.at, message, is_warp ? 3u : 2u, {here, needed, own.mask}, 4});
}

// Runs when every thread has started and none is ready. Threads that are not waiting have exited, so warp operations
// stop waiting for them. Threads that have yielded or wait in __activemask resume too. If that frees no thread, it
// reports divergence.
inline void resolve_stall() noexcept {
  bool has_released = false;
  for (unsigned warp = 0; warp * warp_size < grid.size; ++warp) {
    warp_state& state = grid.warps[warp];
    const unsigned living = state.in_operation | state.in_activemask | state.at_barrier | state.yielding;
    for (const unsigned lane : lanes_of{state.in_operation})
      has_released |= release_lanes(warp, grid.threads[warp * warp_size + lane], living);
    has_released |= release_active_lanes(warp);
    has_released |= release_yielding_lanes(warp);
  }
  // cuguard::launch holds a kernel to the rule that every thread comes to each barrier.
  if (!has_released && (own_launcher.report || !release_remaining_threads())) report_divergence();
}

CUDA_ON_CPU_END
