// The layout of the record of recent launches. A process has one, of a fixed size, which all its modules share.
#pragma once

#include <cuguard/detail/failure/argument.hpp>

#include "../os/aborts.ipp"
#include "../os/threads.ipp"
#include "guard_memory.ipp"
#include "record_head.ipp"

CUGUARD_DETAIL_BEGIN
namespace detail {

constexpr unsigned launch_capacity = 4096;     // several times what the driver queues on one stream
constexpr unsigned captured_capacity = 16384;  // launches that went into graphs
constexpr unsigned argument_capacity = 12;
constexpr unsigned stream_capacity = 8192;
constexpr unsigned context_capacity = 256;
constexpr unsigned module_capacity = 256;

// What an entry stands for. A `copy` is a buffer's queued copy or allocation, or work that CCCL queued on its memory.
// It is recorded only so that waiting copies can wait for it, is not counted as a launch, and is never a suspect.
enum class launch_kind : unsigned char { kernel, chevrons, scope, replay, copy };

// What tracing found an argument to point to. `on_device_0 + N` is memory of device N that the kernel cannot reach.
enum pointer_access : unsigned char { reachable, unknown_memory, on_device_0 };

struct launch_entry {
  unsigned long long number;     // counts from 1 in each ring; 0 if the entry is void
  unsigned long long stream_id;  // unlike a handle, never reused; 0 if it is not known
  cudaStream_t stream;           // null if it is not known
  context_ref context;
  const void* kernel;
  const char* label;  // a launcher's name for its kernel, or the text of a chevron launch
  source_location where;
  unsigned module;  // the serial number of the module that `kernel` and the strings belong to
  int thread;
  int device;
  unsigned graph;       // of a replay, or of a captured launch; 0 if cuguard does not see that graph's replays
  unsigned position;    // a captured launch's position in its graph; for a replay, the graph's number of launches
  unsigned mark;        // 1 plus the index of its word in the record's `marks`; 0 if it has none
  unsigned mark_value;  // that word's value while the launch runs; it is 1 more afterwards
  uint3 grid;           // 0 if the shape is not known
  uint3 block;
  launch_kind kind;
  bool is_blocking;           // its stream is known to be ordered with the legacy default stream
  bool has_visible_pointers;  // its arguments point to all the memory that it is given
  bool is_proven_cause;       // it failed while nothing else can have been running
  bool is_updated;            // `where` and the rest are those of a node's update
  bool is_handle_exposed;  // its graph's handle was given out, so it may also run in replays that cuguard does not see
  unsigned argument_count;
  unsigned char accesses[argument_capacity];
  argument arguments[argument_capacity];
};

// The `queued_at` of a held slot, which must not be reused because its launch is being queued or its graph is alive.
constexpr unsigned long long held_slot = ~0ull;

struct alignas(64) launch_slot {
  unsigned long long queued_at;  // by the record's clock
  bool is_busy;                  // locks `entry`. A launch never waits for it, but takes the next slot
  launch_entry entry;
};

// The position in one ring of slots is the sum of these two. `count` numbers the launches, and `skipped` counts the
// slots that were passed over or taken by copies.
struct alignas(64) ring_cursor {
  unsigned long long count;
  unsigned long long skipped;
};

// What is known of one stream. Streams whose ids are a multiple of `stream_capacity` apart share an entry, so the times
// are stored as stream_time values, which tell those streams apart.
struct stream_history {
  unsigned long long waited;               // the stream's latest wait
  unsigned long long overwritten;          // its latest launch that was overwritten while unfinished
  unsigned long long overwritten_context;  // the id of that launch's context
};

// What is known of one context. Contexts whose ids are a multiple of `context_capacity` apart share an entry, so each
// member is a context_time value.
struct context_history {
  unsigned long long waited;                 // the latest wait for the whole context
  unsigned long long copied;                 // the latest waiting copy on its legacy default stream
  unsigned long long overwritten;            // the latest overwritten launch that no stream_history holds
  unsigned long long overwritten_unordered;  // the latest overwritten launch that was not on the legacy default stream
};
constexpr unsigned long long time_mask = (1ull << 48) - 1;

struct open_capture;

struct launch_record {
  record_head head;
  guard_memory* guards;  // a list of every module's guard memory
  // A logical clock. A wait advances it before it starts, and a launch reads it once it is queued. A wait therefore
  // covers a launch if the wait's reading is no earlier than the launch's.
  unsigned long long clock;
  os::signal_action earlier_abort_action;
  unsigned open_capture_count;
  ring_cursor launches;
  ring_cursor captured;
  unsigned graph_count;
  unsigned held_count;
  unsigned module_count;
  unsigned module_serials[module_capacity];  // 0 once that module is unloaded
  const record_reader* module_readers[module_capacity];
  os::mutex skip_lock;
  os::mutex capture_lock;
  open_capture* open_captures;
  os::mutex stream_locks[256];
  unsigned backlogs[256];  // when tracing: launches and nodes queued on those streams since a replay last waited
  bool has_overwritten_untracked;  // an unfinished launch was overwritten, and no wait can be known to cover it
  unsigned long long
      flagged_for_copies[launch_capacity / 64];  // a bit for each slot that a waiting copy has to look at
  context_history contexts[context_capacity];
  stream_history streams[stream_capacity];
  unsigned long long origins[1 << 16];  // for views that skip: a stream's id, above 24 bits for the launching thread
  alignas(4096) unsigned marks[launch_capacity + captured_capacity];  // the only part that the device sees
  launch_slot slots[launch_capacity + captured_capacity];
};
CUGUARD_DETAIL_SHARED_LAYOUT(launch_entry, 632);
CUGUARD_DETAIL_SHARED_LAYOUT(launch_record, 15249408);

}  // namespace detail
CUGUARD_DETAIL_END

CUGUARD_DETAIL_SOURCE_BEGIN

// Converts a head to the record that starts with it. Null stays null.
[[gnu::always_inline]] inline launch_record* record_of(record_head* head) noexcept {
  return reinterpret_cast<launch_record*>(head);
}

// Returns the launch record, or null if this module has not joined it.
[[gnu::always_inline]] inline launch_record* module_record() noexcept {
  return record_of(__atomic_load_n(&attached_record, __ATOMIC_ACQUIRE));
}

// Packs a time on the record's clock with the upper bits of a stream's id, so that one atomic store replaces both.
// context_time does that for a context.
[[gnu::always_inline]] inline unsigned long long stream_time(unsigned long long stream_id,
                                                             unsigned long long time) noexcept {
  return stream_id / stream_capacity << 48 | time;
}

[[gnu::always_inline]] inline unsigned long long context_time(unsigned long long context_id,
                                                              unsigned long long time) noexcept {
  return context_id / context_capacity << 48 | time;
}

// Whether two packed times belong to the same stream or context, and `wait` is no earlier than `launch`.
[[gnu::always_inline]] inline bool covers(unsigned long long wait, unsigned long long launch) noexcept {
  return (wait ^ launch) <= time_mask && wait >= launch;
}

// Whether a wait for the whole context has covered the work that was queued in it at `time`.
[[gnu::always_inline]] inline bool context_has_passed(const launch_record& record, unsigned long long context_id,
                                                      unsigned long long time) noexcept {
  const unsigned long long& waited = record.contexts[context_id % context_capacity].waited;
  return context_id != 0 && covers(__atomic_load_n(&waited, __ATOMIC_RELAXED), context_time(context_id, time));
}

// Records a successful wait for a whole context. `time` is the clock's value when the wait began, or `time_mask` for a
// context that has ended.
[[gnu::always_inline]] inline void record_context_wait(launch_record& record, unsigned long long context_id,
                                                       unsigned long long time) noexcept {
  __atomic_store_n(&record.contexts[context_id % context_capacity].waited, context_time(context_id, time),
                   __ATOMIC_RELAXED);
}

[[gnu::always_inline]] inline unsigned long long advance_clock(launch_record& record) noexcept {
  return __atomic_fetch_add(&record.clock, 1, __ATOMIC_SEQ_CST);
}

// What is known of a launch, in rising order of suspicion. Marks show that it is `queued` or `running`. A `candidate`
// is only not known to have finished, and a `confirmed` launch is proven to be the cause.
enum class launch_state { finished, queued, candidate, running, confirmed };

inline launch_state state_by_marks(const launch_record& record, const launch_entry& entry) noexcept {
  if (CUGUARD_DETAIL_USUALLY(!entry.mark)) return launch_state::candidate;
  const unsigned seen = __atomic_load_n(&record.marks[entry.mark - 1], __ATOMIC_RELAXED);
  return seen == entry.mark_value       ? launch_state::running
         : seen == entry.mark_value + 1 ? launch_state::finished
                                        : launch_state::queued;
}

// Returns the state of a launch that was not captured, from the waits since `queued_at` and from its marks.
[[gnu::always_inline]] inline launch_state state_of(const launch_record& record, const launch_entry& entry,
                                                    unsigned long long queued_at) noexcept {
  if (CUGUARD_DETAIL_RARELY(entry.number == 0)) return launch_state::finished;
  if (CUGUARD_DETAIL_USUALLY(queued_at != held_slot)) {
    const unsigned long long waited =
        __atomic_load_n(&record.streams[entry.stream_id % stream_capacity].waited, __ATOMIC_RELAXED);
    if (entry.stream_id && covers(waited, stream_time(entry.stream_id, queued_at))) return launch_state::finished;
    if (context_has_passed(record, entry.context.id, queued_at)) return launch_state::finished;
  }
  return CUGUARD_DETAIL_RARELY(entry.is_proven_cause) ? launch_state::confirmed : state_by_marks(record, entry);
}

// Holds a slot's lock, waiting for it if need be.
class slot_lock {
 public:
  [[gnu::always_inline]] explicit slot_lock(launch_slot& slot) noexcept : slot_(slot) {
    while (__atomic_exchange_n(&slot.is_busy, true, __ATOMIC_ACQUIRE)) os::yield();
  }
  slot_lock(const slot_lock&) = delete;
  [[gnu::always_inline]] ~slot_lock() { __atomic_store_n(&slot_.is_busy, false, __ATOMIC_RELEASE); }

 private:
  launch_slot& slot_;
};

CUGUARD_DETAIL_SOURCE_END
