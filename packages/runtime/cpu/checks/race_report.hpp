// Words a race: the two accesses, the memory, and the barrier or wait that is missing.
#pragma once

#include <string>

#include "history.hpp"

CUDA_ON_CPU_BEGIN
namespace checking {

// One of the two accesses. `by` is null if the host made it.
struct race_side {
  // "main.cu:7, block (0,0,0), thread (5,0,0)"
  std::string place() const {
    if (!by) return user_lines(stack) + ", on the host";
    if (!by->kernel) return stack.empty() ? by->name() : user_lines(stack) + ", in " + by->name();
    return user_lines(stack) + ", block " + index_text(by->block_of(what.by), by->blocks) + ", thread " +
           index_text(what.thread, by->threads);
  }

  past_access what;
  const work* by;
  call_stack stack;
};

inline std::string memory_text(const object* memory, address byte) {
  return memory ? format("offset %zu of ", byte - memory->start) + memory->text()
                : format("the host's address 0x%zx", byte);
}

// What would order two threads of one kernel.
inline std::string thread_remedy(const race_side& first, const race_side& second, bool is_shared) {
  const past_access &earlier = first.what, &later = second.what;
  if (earlier.by != later.by) {
    if (earlier.is_block_scoped || later.is_block_scoped)
      return "An atomic with block scope is not atomic for other blocks.";
    return "No barrier orders two blocks, so make both accesses atomic, or use two launches.\n"
           "  If a lock or a flag is meant to order them, its release needs a __threadfence() after the first access,\n"
           "  and a __syncthreads() too if another thread releases it.";
  }
  const bool has_atomic = earlier.kind >= access_kind::atomic_read || later.kind >= access_kind::atomic_read;
  const bool is_update = has_atomic || !is_shared || user_lines(first.stack) == user_lines(second.stack);
  const bool is_one_warp = earlier.thread / warp_size == later.thread / warp_size;
  const bool has_other_blocks = !is_shared && first.by->blocks.x * word{first.by->blocks.y} * first.by->blocks.z > 1;
  return std::string(is_update ? "Either both should be atomic, or a" : "A") +
         " __syncthreads() is missing between them." +
         (has_other_blocks            ? " No barrier orders other blocks."
          : is_one_warp && !is_update ? " If only one warp uses this memory, a __syncwarp() is enough."
                                      : "");
}

inline constexpr char fence_remedy[] =
    "A __threadfence() is missing after the lock or the flag is read, so this read may get an old value.";

inline void report_thread_race(const race_side& earlier, const race_side& later, const std::string& memory,
                               const std::string& remedy) {
  report("race in " + later.by->name())
      .row(access_text(earlier.what.kind), earlier.place())
      .row(access_text(later.what.kind), later.place())
      .row("memory", memory)
      .row("launched", later.by->origin())
      .sentence(remedy)
      .finish();
}

inline void report_unwritten(const race_side& read, const std::string& memory) {
  report("unwritten shared memory in " + read.by->name())
      .sentence("a thread reads what no thread of its block has written")
      .row("at", read.place())
      .row("memory", memory)
      .row("launched", read.by->origin())
      .sentence("Shared memory starts with any value. Write it first, or read only the part that was written.")
      .finish();
}

inline void report_stream_race(const race_side& earlier, const race_side& later, const std::string& memory) {
  report text("race between " + earlier.by->name() + " and " + (later.by ? later.by->name() : "the host"));
  for (const race_side* side : {&earlier, &later}) {
    const bool has_own_line = !side->stack.empty();
    text.row(access_text(side->what.kind),
             has_own_line ? side->place() : side->by->origin() + ", by " + side->by->name());
    if (has_own_line && side->by) text.row(side->by->kernel ? "launched" : "queued", side->by->origin());
  }
  text.row("memory", memory)
      .sentence(
          !later.by
              ? "The host has not waited for that stream. A cudaStreamSynchronize or a cudaEventSynchronize is missing."
          : later.by->stream == earlier.by->stream ? "A dependency between these two nodes of the graph is missing."
                                                   : "Nothing orders the two streams. A cudaEventRecord on the first "
                                                     "and a cudaStreamWaitEvent on the second are missing.")
      .finish();
}

}  // namespace checking
CUDA_ON_CPU_END
