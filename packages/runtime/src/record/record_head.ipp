// The start of the launch record, which is all that a plain check needs. It points to the functions that read the rest,
// so a file with only checks does not have to compile those.
#pragma once

#include <cuguard/detail/os/run_interface.h>
#include <cstddef>
#include <cuguard/detail/failure/failure.hpp>

#include "../os/named_memory.ipp"

CUGUARD_DETAIL_BEGIN
namespace detail {

// Every module in a process finds the one record by this name. Raise its number when the layout of the record changes,
// or that of anything that the callbacks below are given.
constexpr const char* record_name = "cuguard" CUGUARD_DETAIL_RECORD_MARK "4" CUGUARD_DETAIL_BACKEND_SUFFIX;

struct launch_record;
struct launch_slot;

// Where one copy of cuguard sends a report, or the start of one, that another copy has asked it for.
struct report_sink {
  cuguard_detail_take_report take;
  void* taker;
};
CUGUARD_DETAIL_SHARED_LAYOUT(report_sink, 16);

// The callbacks of a module that has joined the record. Those that take a `failure_head` may change its kind.
struct record_reader {
  // Reports a fault to `cuguard run`.
  void (*describe_for_dump)(cuguard_detail_take_report, void* taker) noexcept;
  // Gives the name of one of the module's kernels, or an empty string.
  void (*name_kernel)(const void* kernel, char* name, std::size_t capacity) noexcept;
  // Reports why the context is lost. True if a guard recorded that; otherwise it lists the launches that may have
  // failed.
  bool (*describe_fault)(failure_head&, report_sink) noexcept;
  // Reports the skipped accesses that are due to a check, or to a wait for that stream. False if there is none.
  bool (*describe_skips)(failure_head&, unsigned long long stream_id, report_sink) noexcept;
  // The handler for SIGABRT. Only one module's is installed, and another's replaces it when that module is unloaded.
  void (*on_abort)(int);
};
CUGUARD_DETAIL_SHARED_LAYOUT(record_reader, 40);

// Callbacks registered by a module that uses graph capture.
struct capture_hooks {
  // Returns the last node of this thread's capture, if the launch's stream is not known.
  cudaGraphNode_t (*before_launch)(launch_record&, launch_slot&) noexcept;
  // `node_before` is what before_launch returned. True if a graph has taken the slot over.
  bool (*after_launch)(launch_record&, launch_slot&, bool is_captured, cudaGraphNode_t node_before) noexcept;
  // Records a failure that invalidated a capture. True if it has also written the report.
  bool (*describe_failure)(failure_head&, const char* call, bool pending, report_sink) noexcept;
};
CUGUARD_DETAIL_SHARED_LAYOUT(capture_hooks, 24);

struct record_head {
  int process;
  const record_reader* reader;
  const capture_hooks* captures;
};
CUGUARD_DETAIL_SHARED_LAYOUT(record_head, 24);

// `cuguard run` reads these.
static_assert(offsetof(record_head, process) == offsetof(cuguard_detail_record_start, process));
static_assert(offsetof(record_head, reader) == offsetof(cuguard_detail_record_start, reader));
static_assert(offsetof(record_reader, describe_for_dump) == offsetof(cuguard_detail_reader_start, describe_for_dump));

}  // namespace detail
CUGUARD_DETAIL_END

CUGUARD_DETAIL_COLD_BEGIN

// Set once this module has joined the record, on its first launch, wait or allocation.
inline record_head* attached_record = nullptr;

// Whether a record belongs to this process, and was not inherited through a fork.
inline bool is_own_record(const void* memory) noexcept {
  return __atomic_load_n(&static_cast<const record_head*>(memory)->process, __ATOMIC_ACQUIRE) ==
         cuguard_detail_process_id();
}

// Returns the process's record, even if this module has not joined it. Returns null if no module has made one.
inline record_head* find_record() noexcept {
  record_head* const attached = __atomic_load_n(&attached_record, __ATOMIC_ACQUIRE);
  return attached ? attached : static_cast<record_head*>(os::find_named_memory(record_name, is_own_record));
}

// Returns the callbacks of a module that can read the record, or null if there is none.
inline const record_reader* find_reader() noexcept {
  const record_head* const record = find_record();
  return record ? __atomic_load_n(&record->reader, __ATOMIC_ACQUIRE) : nullptr;
}

CUGUARD_DETAIL_COLD_END
