// The order that locks, counters and flags give the threads of the running grid.
//
//   data = 1;  __threadfence();  atomicExch(&flag, 1);   // releases the write of `data`
//   while (atomicAdd(&flag, 0) == 0) {}                  // acquires it
//
// A vector clock would need an entry for every thread of the grid. Instead, each thread and each flag holds one node of
// a graph, and follows the releases that can be reached from that node. The graph is searched only when two accesses
// conflict and no barrier orders them.
#pragma once

#include <tuple>
#include <unordered_map>
#include <vector>

#include "conflicts.hpp"

CUDA_ON_CPU_BEGIN
namespace checking {

class flag_order {
 public:
  explicit flag_order(block_order& block) noexcept : block_(block) {}

  void begin_block() noexcept {
    fenced_ = scope::none;
    known_at_fence_ = 0;
    last_device_fence_ = 0;
    if (std::exchange(is_used_by_block_, false)) std::fill_n(threads_, most_threads, thread_state{});
  }

  void end_grid() {
    begin_block();
    nodes_.resize(1);
    releases_.clear();
    flags_ = decltype(flags_)();  // clear() would keep the buckets, and go through them after every grid
  }

  // A fence serves every thread of its block, since kernels fence in all threads and then signal from one.
  void fence(scope reach) noexcept {
    fenced_ = std::max(fenced_, reach);
    last_fence_ = block_.advance();
    if (reach != scope::device) return;
    last_device_fence_ = last_fence_;
    known_at_fence_ = join(known_at_fence_, threads_[grid.current.number].known);
  }

  scope fenced() const noexcept { return fenced_; }

  void synchronize_block() {
    if (!is_used_by_block_) return;
    node_id all = 0;
    for (unsigned thread = 0; thread < grid.size; ++thread) all = join(all, threads_[thread].known);
    for (unsigned thread = 0; thread < grid.size; ++thread) threads_[thread].known = all;
  }

  void synchronize_lanes(unsigned warp, unsigned lanes) {
    if (!is_used_by_block_) return;
    thread_state* const first = threads_ + warp * warp_size;
    node_id all = 0;
    for (const unsigned lane : lanes_of{lanes}) all = join(all, first[lane].known);
    for (const unsigned lane : lanes_of{lanes}) first[lane].known = all;
  }

  // Notes an atomic or volatile access of the running thread. Each aligned word that it touches counts as one flag.
  void add(const past_access& own, address start, std::size_t bytes, bool is_shared) {
    const scope reach = is_shared || own.is_block_scoped ? std::min(own.publishes_to, scope::block) : own.publishes_to;
    if (reach == scope::none && flags_.empty()) return;
    for (address at = start / 4; at * 4 < start + bytes; ++at) {
      if (!is_store(own.kind)) acquire(own, at);
      if (reach != scope::none) release(own, flags_[at], reach);
    }
  }

  // Whether the running thread has acquired an earlier access of its grid.
  bool follows(const past_access& earlier, const past_access& own) const {
    return includes(threads_[own.thread].known, earlier) && (earlier.by == own.by || has_left_block(earlier));
  }

  // Whether a thread of the running block has fenced after it acquired the access.
  bool has_fence_after(const past_access& earlier) const { return includes(known_at_fence_, earlier); }

 private:
  using node_id = unsigned;  // 0 stands for nothing

  // Either one release, or all that two older nodes stand for.
  struct node {
    node_id older, newer;
    unsigned release;  // an index, if `newer` is 0
  };

  // The accesses that a thread followed when it wrote a flag, as far as they came before a fence.
  struct released {
    bool covers(const past_access& each) const noexcept {
      if (each.by != by) return false;
      if (each.thread == thread) return each.time < fence || (!is_plain(each.kind) && each.time <= time);
      const bool is_same_warp = each.thread / warp_size == thread / warp_size;
      return each.time < fence && (each.time < barrier || (is_same_warp && each.time < meeting));
    }

    serial by;
    word time : 28, fence : 28, barrier : 28, meeting : 28;
    word device_fence : 28, thread : 10;
    node_id node;
  };

  struct flag {
    node_id for_grid, for_block;
    serial block;  // which `for_block` is for
  };

  struct thread_state {
    node_id known;
    word released_at;  // 0 if it has released nothing, since a fence advances the clock
  };

  bool includes(node_id known, const past_access& earlier) const {
    if (known == 0) return false;
    auto first = std::partition_point(releases_.begin(), releases_.end(), [&](const released& each) {
      return std::tuple(each.by, each.time) < std::tuple(serial{earlier.by}, word{earlier.time});
    });
    while (first != releases_.end() && first->by == earlier.by && !first->covers(earlier)) ++first;
    return first != releases_.end() && first->by == earlier.by && reaches(known, earlier, first->node);
  }

  // Whether an access that was released came before a fence that reaches other blocks.
  bool has_left_block(const past_access& earlier) const {
    const auto after = std::partition_point(releases_.begin(), releases_.end(),
                                            [&](const released& each) { return each.by <= earlier.by; });
    return !is_plain(earlier.kind) || earlier.time < std::prev(after)->device_fence;
  }

  void acquire(const past_access& own, address at) {
    const auto found = flags_.find(at);
    if (found == flags_.end() || (own.is_block_scoped && found->second.block != own.by)) return;
    const flag& source = found->second;
    node_id& known = threads_[own.thread].known;
    known = join(known, source.block == own.by ? source.for_block : source.for_grid);
    is_used_by_block_ = true;
  }

  void release(const past_access& own, flag& target, scope reach) {
    thread_state& state = threads_[own.thread];
    if (std::exchange(state.released_at, own.time) != own.time) {
      const node_id added = add_node({0, 0, static_cast<unsigned>(releases_.size())});
      releases_.push_back({own.by, own.time, last_fence_, block_.last_barrier(), block_.last_meeting(),
                           last_device_fence_, own.thread, added});
      state.known = join(state.known, added);
    }
    target.for_block = join(target.block == own.by ? target.for_block : target.for_grid, state.known);
    target.block = own.by;
    if (reach == scope::device) target.for_grid = target.for_block;
    is_used_by_block_ = true;
  }

  node_id add_node(node added) { return nodes_.push_back(added), static_cast<node_id>(nodes_.size() - 1); }

  node_id join(node_id a, node_id b) {
    const node_id older = std::min(a, b), newer = std::max(a, b);
    const bool has_older = older == 0 || older == newer || nodes_[newer].older == older || nodes_[newer].newer == older;
    return has_older ? newer : add_node({older, newer, 0});
  }

  // Looks for a release that covers an access, given the oldest that does. The search is cut short, or a long chain of
  // handovers would take quadratic time. The access is known to have been released, so it then gets the benefit of the
  // doubt.
  bool reaches(node_id from, const past_access& earlier, node_id oldest) const noexcept {
    constexpr unsigned most_steps = 1024;
    node_id pending[most_steps + 1];
    unsigned count = 0;
    pending[count++] = from;
    for (unsigned step = 0; count > 0 && step < most_steps; ++step) {
      const node_id id = pending[--count];
      if (id < oldest) continue;
      const node& each = nodes_[id];
      if (each.newer != 0) {
        pending[count++] = each.older, pending[count++] = each.newer;
      } else if (releases_[each.release].covers(earlier)) {
        return true;
      }
    }
    return count > 0;
  }

  block_order& block_;
  std::vector<node> nodes_ = std::vector<node>(1);
  std::vector<released> releases_;           // in the order of their blocks and times
  std::unordered_map<address, flag> flags_;  // by their address, in words
  thread_state threads_[most_threads] = {};
  bool is_used_by_block_ = false;  // whether any of `threads_` is set
  scope fenced_ = scope::none;
  word last_fence_ = 0, last_device_fence_ = 0;
  node_id known_at_fence_ = 0;
};

}  // namespace checking
CUDA_ON_CPU_END
