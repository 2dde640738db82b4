// The race check. It compares each access with the earlier ones to the same bytes, and reports two that conflict unless
// CUDA guarantees their order. The order in which they happened to run here does not matter.
#pragma once

#include <climits>
#include <optional>

#include "block_order.hpp"
#include "callback_order.hpp"
#include "conflicts.hpp"
#include "flag_order.hpp"
#include "intended_order.hpp"
#include "race_report.hpp"

CUDA_ON_CPU_BEGIN
namespace checking {

class race_check : public reporter {
 public:
  void kernel_accesses(address start, std::size_t bytes, access_kind kind, const void* code) {
    if (is_backend_state(start) || is_local(start)) return;
    const locked lock(state_lock);
    const object* const memory = memory_.find_for_kernel(start);
    if (!memory || memory->where == space::constant || !memory->freed.empty()) return;
    const bool is_shared = memory->where == space::shared;
    const past_access own = running_access(kind, code);
    // Volatile shared memory is mostly how old code does without __syncwarp, so it counts as a flag only after a fence.
    needs_volatile_order_ = is_shared && flags_.fenced() == scope::none;
    if (suspects_.has_stored_before(own)) report_if(suspects_.judge_store());

    if (!is_plain(own.kind)) flags_.add(own, start, bytes, is_shared), intended_.add(own, start, bytes, is_shared);

    bool reads_unwritten = is_shared && !is_store(kind) && kind != access_kind::exchange;
    history_.update(start, bytes, [&](cell& past, address byte) {
      for (past_access& each : past) {
        if (is_shared && each.by != serial_) each = {};  // that was another block's memory
        reads_unwritten &= each.is_empty();
      }
      if (!is_plain(own.kind)) return enter_atomic(past, own, byte, {reinterpret_cast<void*>(start), bytes});
      enter(past, own, byte, {reinterpret_cast<void*>(start), bytes});
    });
    if (reads_unwritten && !unwritten_) unwritten_ = {own, start};
  }

  // A callback's own stack and heap are not CUDA's memory, and are reused without our knowledge.
  void callback_accesses(address start, std::size_t bytes, access_kind kind) {
    const locked lock(state_lock);
    const object* const memory = memory_.find(start);
    if (memory && memory->freed.empty()) work_accesses(start, bytes, kind);
  }

  void callback_runs() { locked{state_lock}, signals_.run(); }

  // `flag` is 0 for a signal whose receiver cannot be seen, such as a write to a pipe. The host is taken to get that.
  void callback_signals(address flag) { locked{state_lock}, flag ? signals_.send(flag) : order_.finish_current(); }
  void host_locks(address mutex) { locked{state_lock}, signals_.receive(mutex); }

  // The host's access is not kept, since all the work that is queued later comes after it.
  void host_accesses(address start, std::size_t bytes, access_kind kind) {
    const locked lock(state_lock);
    if (order_.is_idle()) return;
    signals_.receive_from_other_threads();
    if (!is_plain(kind)) signals_.receive(start);
    const past_access own{0, false, 0, 0, 0, kind, false, scope::none};
    history_.inspect(start, bytes, [&](const cell& past, address byte) {
      for (const past_access& each : past) {
        const work* const by = order_.find(each.by);
        if (by && each.publishes_to == scope::device && !is_plain(kind)) {
          if (!is_grid_running_ || by->first != order_.current_first()) order_.finish_up_to(by->first);
        } else if (by && conflict(each, own)) {
          report_stream_race(side_of(each), {own, nullptr, current_stack()}, memory_text(memory_.find(byte), byte));
        }
      }
    });
  }

  void fence() noexcept { flags_.fence(grid.is_block_scoped ? scope::block : scope::device); }
  void enter_function(const void* code) { paths_.enter(code); }
  void leave_function() noexcept { paths_.leave(); }

  void begin_work(timeline line, cudaStream_t stream, const char* what) noexcept override {
    reporter::begin_work(line, stream, what);
    const locked lock(state_lock);
    order_.is_idle() ? signals_.clear() : signals_.receive_from_other_threads();
    order_.begin(line, stream, what);
    serial_ = order_.current_first();
    follows_other_work_ = false;
  }

  void work_reads(const void* start, std::size_t bytes) noexcept override {
    locked{state_lock}, work_accesses(address_of(start), bytes, access_kind::read);
  }
  void work_writes(const void* start, std::size_t bytes) noexcept override {
    locked{state_lock}, work_accesses(address_of(start), bytes, access_kind::write);
  }
  void host_reads(const void* start, std::size_t bytes) noexcept override {
    host_accesses(address_of(start), bytes, access_kind::read);
  }
  void host_writes(const void* start, std::size_t bytes) noexcept override {
    host_accesses(address_of(start), bytes, access_kind::write);
  }

  void order(timeline later, timeline earlier) noexcept override { locked{state_lock}, order_.order(later, earlier); }
  void forget(timeline line) noexcept override { locked{state_lock}, order_.forget(line); }
  void host_waits_for(timeline line) noexcept override { locked{state_lock}, order_.finish(line); }
  void host_waits_for_device() noexcept override { locked{state_lock}, order_.finish_all(); }

  void add_memory(const void* start, std::size_t bytes, cudaMemoryType type) noexcept override {
    const locked lock(state_lock);
    memory_.add(address_of(start), bytes, space_of(type));
    history_.clear(address_of(start), bytes);
  }

  void remove_memory(const void* start, std::size_t bytes) noexcept override {
    const locked lock(state_lock);
    memory_.mark_freed(address_of(start));
    history_.clear(address_of(start), bytes);
  }

  void begin_block() noexcept override {
    const locked lock(state_lock);
    judge_block();
    memory_.set_dynamic_shared(address_of(grid.shared), grid.shared_bytes);
    serial_ = order_.begin_block();
    is_grid_running_ = true;
    block_.begin();
    flags_.begin_block();
    intended_.begin_block();
  }

  void synchronize_block() noexcept override {
    const locked lock(state_lock);
    judge_block();
    block_.synchronize_block();
    flags_.synchronize_block();
    intended_.synchronize_block();
  }

  void synchronize_lanes(unsigned warp, unsigned lanes, bool is_syncwarp) noexcept override {
    block_.synchronize_lanes(warp, lanes, is_syncwarp);
    flags_.synchronize_lanes(warp, lanes);
  }

  void end_grid() noexcept override {
    const locked lock(state_lock);
    judge_block();
    report_if(suspects_.judge_reads());
    memory_.set_dynamic_shared(0, 0);
    history_.clear(address_of(grid.shared), grid.shared_bytes);
    flags_.end_grid();
    intended_.end_grid();
    is_grid_running_ = false;
  }

 private:
  struct unwritten_read {
    past_access read;
    address byte;
  };

  past_access running_access(access_kind kind, const void* code) {
    if (kind == access_kind::compare_and_swap && grid.is_emulated_with_swap) kind = access_kind::atomic_write;
    const scope publishes_to = is_write(kind) && !is_plain(kind) ? flags_.fenced() : scope::none;
    past_access own{serial_, false, 0, 0, 0, kind, grid.is_block_scoped, publishes_to};
    own.time = block_.time(), own.from = paths_.site_of(code), own.thread = grid.current.number;
    return own;
  }

  void work_accesses(address start, std::size_t bytes, access_kind kind) {
    const past_access own{serial_, false, 0, 0, 0, kind, false, scope::none};
    history_.update(start, bytes, [&](cell& past, address byte) { enter(past, own, byte, {}); });
  }

  // Whether barriers or streams make the running thread, or the current work, come after an access.
  bool follows(const past_access& earlier) const noexcept {
    if (earlier.by == serial_)
      return !is_grid_running_ || block_.follows(earlier.thread, earlier.time, is_write(earlier.kind));
    return is_of_other_work(earlier) && (follows_other_work_ || order_.current_follows(earlier.by));
  }

  bool is_of_other_work(const past_access& earlier) const noexcept { return earlier.by < order_.current_first(); }

  // How much a cell loses if a new access replaces this one. Of the accesses of one kind it keeps the farthest from the
  // new one, since that is the least likely to be ordered with whatever comes next.
  int worth(const past_access& earlier, const past_access& own, bool is_ordered) const noexcept {
    if (earlier.is_empty()) return 0;
    if (is_ordered) return is_write(earlier.kind) && !is_write(own.kind) ? 6 : 1;
    if (is_write(earlier.kind) != is_write(own.kind)) return 6;
    if (earlier.by != own.by) return is_of_other_work(earlier) ? 5 : 4;
    return earlier.thread / warp_size != own.thread / warp_size ? 3 : 2;
  }

  // Returns whether a lock or a flag orders two accesses that need an order. If not, it reports them or holds them
  // back.
  bool check_by_flags(const past_access& earlier, const past_access& own, address byte, range bytes) {
    const bool is_acquired = flags_.follows(earlier, own);
    if (is_acquired && (!needs_fence_after_flag(earlier, own) || flags_.has_fence_after(earlier))) return true;
    const race found{earlier, own, byte, is_acquired};
    if (is_of_other_work(earlier) || !suspects_.hold(found, bytes)) report_if(found);
    return false;
  }

  // Checks an access against a cell, and adds it.
  void enter(cell& past, past_access own, address byte, range bytes) {
    past_access* replaced = nullptr;
    int least_worth = INT_MAX;
    for (past_access& each : past) {
      bool is_ordered = each.is_empty() || follows(each);
      const bool needs_order = conflict(each, own) || (conflict_as_volatile(each, own) &&
                                                       (needs_volatile_order_ || intended_.includes(each, own)));
      if (!is_ordered && needs_order) is_ordered = check_by_flags(each, own, byte, bytes);
      if (is_write(own.kind) && !is_of_other_work(each) && (each.kind == access_kind::read || each.may_be_cached))
        own.may_be_cached = true;
      // An access stands in for an earlier one if whatever races with that also races with it.
      if (is_ordered && (each.kind == own.kind || own.kind == access_kind::write)) each = {};
      if (const int its = worth(each, own, is_ordered); its < least_worth) least_worth = its, replaced = &each;
    }
    *replaced = own;
  }

  // A flag can also come from a kernel on another stream. An update passes it on, for later kernels and the host.
  void enter_atomic(cell& past, past_access own, address byte, range bytes) {
    for (const past_access& each : past) {
      const bool is_own = each.by == own.by && each.thread == own.thread;
      if (is_own && each.kind == access_kind::read && own.kind == access_kind::compare_and_swap)
        suspects_.note_guess(each);
      if (each.publishes_to != scope::device || is_store(own.kind)) continue;
      if (is_of_other_work(each) && !order_.current_follows(each.by)) follows_other_work_ = true;
      if (is_write(own.kind)) own.publishes_to = scope::device;
    }
    enter(past, own, byte, bytes);
  }

  // A read of unwritten shared memory waits for the next barrier. If a write comes before that, the race says more.
  void judge_block() {
    report_if(suspects_.judge_store());
    if (unwritten_)
      report_unwritten(side_of(unwritten_->read), memory_text(memory_.find(unwritten_->byte), unwritten_->byte));
  }

  race_side side_of(const past_access& what) const { return {what, order_.find(what.by), paths_.stack_of(what.from)}; }

  void report_if(const std::optional<race>& found) {
    if (!found) return;
    const race_side earlier = side_of(found->earlier), later = side_of(found->later);
    const object* const memory = memory_.find(found->byte);
    const std::string place = memory_text(memory, found->byte);
    if (earlier.by != later.by) return report_stream_race(earlier, later, place);
    report_thread_race(
        earlier, later, place,
        found->lacks_only_fence ? fence_remedy : thread_remedy(earlier, later, memory->where == space::shared));
  }

  memory_map memory_;
  history history_;
  call_paths paths_;
  suspects suspects_{paths_};
  work_order order_;
  callback_order signals_{order_};
  block_order block_;
  flag_order flags_{block_};
  intended_order intended_{block_};
  serial serial_ = 0;  // of the running block, or of the current work
  bool is_grid_running_ = false;
  bool follows_other_work_ = false;    // the kernel has read a flag that another stream's kernel released
  bool needs_volatile_order_ = false;  // for the access that is being entered
  std::optional<unwritten_read> unwritten_;
};

}  // namespace checking
CUDA_ON_CPU_END
