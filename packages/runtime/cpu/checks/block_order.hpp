// The order that barriers and warp functions give the threads of the running block.
#pragma once

#include <algorithm>

#include "../cuda_runtime.h"

CUDA_ON_CPU_BEGIN
namespace checking {

// When the lanes of each warp last met, directly or through other lanes.
class lane_meetings {
 public:
  void add(unsigned warp, unsigned lanes, word now) noexcept {
    if (lanes == ~0u) {
      whole_warp_[warp] = now;
      return;
    }
    word(*const seen)[warp_size] = seen_ + warp * warp_size;
    word joined[warp_size] = {};
    for (const unsigned lane : lanes_of{lanes}) {
      for (const unsigned other : lanes_of{~lanes}) joined[other] = std::max(joined[other], seen[lane][other]);
      joined[lane] = now;
    }
    for (const unsigned lane : lanes_of{lanes}) std::copy(joined, joined + warp_size, seen[lane]);
  }

  // When a thread last met one other thread of its warp.
  word with(unsigned thread, unsigned other) const noexcept {
    return std::max(whole_warp_[thread / warp_size], seen_[thread][other % warp_size]);
  }

  // When a thread last met any other.
  word with_any(unsigned thread) const noexcept { return with(thread, thread); }

 private:
  word whole_warp_[most_warps] = {};
  word seen_[most_threads][warp_size] = {};
};

// The block has one clock, which advances whenever threads synchronise. An access is stamped with its time, and each
// way of synchronising notes the time before which it covers the accesses of others. Times count from the block's
// start.
class block_order {
 public:
  void begin() noexcept { start_ = barrier_ = ++now_; }

  word time() const noexcept { return now_ - start_; }
  word advance() noexcept { return ++now_ - start_; }
  word last_barrier() const noexcept { return barrier_ - start_; }
  word last_meeting() const noexcept { return std::max(met_.with_any(grid.current.number), start_) - start_; }

  void synchronize_block() noexcept { barrier_ = ++now_; }

  void synchronize_lanes(unsigned warp, unsigned lanes, bool is_syncwarp) noexcept {
    met_.add(warp, lanes, ++now_);
    if (is_syncwarp) synchronized_.add(warp, lanes, now_);
  }

  // Whether the running thread follows an access that a thread of its block made at a time. CUDA does not promise that
  // a shuffle or a vote makes a write visible. A read does come before one, since that is how its value is passed on.
  bool follows(unsigned other, word time, bool was_write) const noexcept {
    const unsigned own = grid.current.number;
    const word then = start_ + time;
    if (other == own || then < barrier_) return true;
    return other / warp_size == own / warp_size && then < (was_write ? synchronized_ : met_).with(own, other);
  }

 private:
  // The clock never goes back, so what an earlier block left in these needs no clearing.
  word now_ = 0, start_ = 0, barrier_ = 0;
  lane_meetings met_;           // in any warp function
  lane_meetings synchronized_;  // in __syncwarp
};

}  // namespace checking
CUDA_ON_CPU_END
