// The work that the host has not waited for yet, and the order that a GPU would guarantee for it.
#pragma once

#include <algorithm>
#include <map>
#include <string>
#include <unordered_map>
#include <vector>

#include "report.hpp"

CUDA_ON_CPU_BEGIN
namespace checking {

// Every block of a kernel, and every other piece of work, has a serial number. They rise in the order of running.
using serial = word;

// A kernel, a copy or a callback.
struct work {
  // The block that had a serial number, as a linear number.
  word block_of(serial number) const noexcept {
    run_order replay = order;
    for (; number > first; --number) replay.next_block();
    return replay.next_block();
  }

  std::string name() const { return kernel ? kernel_text(*kernel) : what; }

  // "main.cu:20, grid 4, block 256, stream 0x20"
  std::string origin() const {
    const std::string shapes = kernel ? ", grid " + shape_text(blocks) + ", block " + shape_text(threads) : "";
    return user_lines(stack) + shapes + ", " +
           (stream == cudaStreamPerThread           ? "the per-thread default stream"
            : !stream || stream == cudaStreamLegacy ? "the default stream"
                                                    : format("stream %p", static_cast<void*>(stream)));
  }

  serial first, last;
  serial chain;     // the serial number of the first work on its timeline
  serial previous;  // that of the work before it there, or 0
  cudaStream_t stream;
  const char* what;
  call_stack stack;
  const kernel_info* kernel = nullptr;
  dim3 blocks = {}, threads = {};
  run_order order = {};
};

// Orders work with vector clocks. Work is forgotten once the host has waited for it, since all that follows comes after
// it.
class work_order {
 public:
  // For each chain of work, the last piece that is known to have ended.
  using clock = std::map<serial, serial>;

  void begin(timeline name, cudaStream_t stream, const char* what) {
    line& own = lines_[name];
    const serial number = ++last_serial_;
    if (own.chain == 0) own.chain = number;
    drop_finished(own.after);
    const serial previous = std::exchange(own.after[own.chain], number);
    current_ = &(unfinished_[number] = {number, number, own.chain, previous, stream, what, current_stack()});
    current_first_ = number;
    current_after_ = own.after;
  }

  // Returns the serial number of the current kernel's next block.
  serial begin_block() noexcept {
    if (current_->kernel) return current_->last = ++last_serial_;
    current_->kernel = grid.kernel;
    current_->blocks = grid.grid_shape;
    current_->threads = grid.block_shape;
    current_->order = grid.order;
    return current_->first;
  }

  serial current_first() const noexcept { return current_first_; }
  bool is_idle() const noexcept { return unfinished_.empty(); }

  // The unfinished work that has a serial number, or null.
  const work* find(serial number) const noexcept {
    auto after = unfinished_.upper_bound(number);
    return after != unfinished_.begin() && number <= (--after)->second.last ? &after->second : nullptr;
  }

  // Whether the current work is sure to start after other work has ended.
  bool current_follows(serial number) const noexcept {
    const work* const earlier = find(number);
    if (!earlier) return true;
    const auto seen = current_after_.find(earlier->chain);
    return seen != current_after_.end() && seen->second >= earlier->first;
  }

  void order(timeline later, timeline earlier) {
    const auto source = lines_.find(earlier);
    if (source == lines_.end() || later == earlier) return;
    merge(lines_[later].after, source->second.after);
  }

  // Adds the current work to a clock, with all that it comes after.
  void add_current_to(clock& known) const { merge(known, current_after_); }

  void forget(timeline name) { lines_.erase(name); }

  void finish(timeline name) {
    const auto found = lines_.find(name);
    if (found != lines_.end()) finish(found->second.after);
  }

  void finish(const clock& known) {
    for (const auto& [chain, number] : known) finish_up_to(number);
  }

  // Finishes the work that starts with a serial number, and all that came before it on its timeline.
  void finish_up_to(serial number) {
    for (auto each = unfinished_.find(number); each != unfinished_.end(); each = unfinished_.find(number)) {
      number = each->second.previous;
      unfinished_.erase(each);
    }
  }

  void finish_current() { finish(current_after_); }

  void finish_all() { unfinished_.clear(); }

 private:
  struct line {
    serial chain = 0;
    clock after;
  };

  void merge(clock& to, const clock& from) const {
    for (const auto& [chain, number] : from) to[chain] = std::max(to[chain], number);
    drop_finished(to);
  }

  void drop_finished(clock& known) const {
    for (auto each = known.begin(); each != known.end();)
      each = unfinished_.count(each->second) ? std::next(each) : known.erase(each);
  }

  std::map<serial, work> unfinished_;
  std::unordered_map<timeline, line> lines_;
  serial last_serial_ = 0, current_first_ = 0;
  work* current_ = nullptr;
  clock current_after_;
};

}  // namespace checking
CUDA_ON_CPU_END
