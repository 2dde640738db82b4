// Says which pairs of accesses need an order, and which races are harmless idioms.
#pragma once

#include <cstring>
#include <map>
#include <optional>
#include <unordered_set>

#include "history.hpp"

CUDA_ON_CPU_BEGIN
namespace checking {

constexpr bool is_plain(access_kind kind) noexcept { return kind <= access_kind::write; }
constexpr bool is_store(access_kind kind) noexcept {
  return kind == access_kind::write || kind == access_kind::volatile_write;
}
constexpr bool is_atomic_write(access_kind kind) noexcept { return kind >= access_kind::atomic_write; }

// Atomic and volatile accesses need no order, except two volatile stores, of which one is lost, and atomics whose scope
// does not reach the other's block.
inline bool conflict(const past_access& a, const past_access& b) noexcept {
  if (!is_write(a.kind) && !is_write(b.kind)) return false;
  if (is_plain(a.kind) || is_plain(b.kind)) return true;
  return (is_store(a.kind) && is_store(b.kind)) || (a.by != b.by && (a.is_block_scoped || b.is_block_scoped));
}

// Whether a volatile read and a volatile write meet.
inline bool conflict_as_volatile(const past_access& a, const past_access& b) noexcept {
  return (a.kind == access_kind::volatile_read && b.kind == access_kind::volatile_write) ||
         (b.kind == access_kind::volatile_read && a.kind == access_kind::volatile_write);
}

// Whether a read that follows a write through a flag also needs a fence after the flag. CUDA always asks for that, but
// it is common to leave it out when a result is read for the first time.
inline bool needs_fence_after_flag(const past_access& write, const past_access& read) noexcept {
  return write.may_be_cached && read.kind == access_kind::read && write.by != read.by;
}

// Two conflicting accesses that nothing orders, and a byte that they share.
struct race {
  past_access earlier, later;
  address byte;
  bool lacks_only_fence;  // a lock or a flag would order them, if the later thread had a fence after reading it
};

// Two idioms race by the letter and are harmless: threads that store the same value, and a plain read that gives
// atomicCAS its first guess. An access is seen before it happens, so a race that may be one of those is held back until
// it can be judged.
class suspects {
 public:
  explicit suspects(const call_paths& paths) noexcept : paths_(paths) {}

  // Holds back a race within one kernel, or returns false if it cannot be harmless. `bytes` are the later access's.
  bool hold(const race& found, range bytes) {
    const past_access &earlier = found.earlier, &later = found.later;
    if (is_store(earlier.kind) && is_store(later.kind) && bytes.bytes <= sizeof store_->before) {
      if (store_) return true;
      store_ = {found, bytes, {}};
      std::memcpy(store_->before, bytes.start, bytes.bytes);
      return true;
    }
    const past_access &read = is_write(earlier.kind) ? later : earlier,
                      &write = is_write(earlier.kind) ? earlier : later;
    if (read.kind != access_kind::read || !is_atomic_write(write.kind)) return false;
    if (const address code = paths_.code_of(read.from); !guesses_.count(code)) reads_.emplace(code, found);
    return true;
  }

  // A thread has followed this read with an atomicCAS of the same bytes, so every read by that instruction is a guess.
  void note_guess(const past_access& read) {
    guesses_.insert(paths_.code_of(read.from));
    reads_.erase(paths_.code_of(read.from));
  }

  // Whether the store that is held back has happened by the time of another access. A structure's copy announces its
  // write before its read.
  bool has_stored_before(const past_access& next) const noexcept {
    return store_ && (is_write(next.kind) || next.thread != store_->found.later.thread);
  }

  // Returns the race of the store that is held back, if that changed the value.
  std::optional<race> judge_store() noexcept {
    const std::optional<store> held = std::exchange(store_, std::nullopt);
    if (!held || std::memcmp(held->before, held->bytes.start, held->bytes.bytes) == 0) return std::nullopt;
    return held->found;
  }

  // Once the kernel has ended, returns the race of a read that never led to an atomicCAS.
  std::optional<race> judge_reads() const noexcept {
    return reads_.empty() ? std::nullopt : std::optional<race>(reads_.begin()->second);
  }

 private:
  struct store {
    race found;
    range bytes;
    char before[32];
  };

  const call_paths& paths_;
  std::optional<store> store_;
  std::map<address, race> reads_;  // by the read's instruction
  std::unordered_set<address> guesses_;
};

}  // namespace checking
CUDA_ON_CPU_END
