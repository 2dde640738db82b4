// The part of the launch record that plain checks need. The code that reads the rest is reached through it, so that
// only files which launch have to compile that.
#pragma once

#include "../checks/report.hpp"
#include "../guards/guard_memory.hpp"
#include "../os/checks.hpp"

CUGUARD_DETAIL_BEGIN
namespace detail {

// Every library in a process finds the one record by this name. Change its number with the layout of the record, or of
// anything that the functions below are given.
constexpr const char* record_name = "cuguard-launches-1" CUGUARD_DETAIL_BACKEND_SUFFIX;

constexpr int device_limit = 64;  // on a device with a higher number, only waits for a stream are noted
constexpr int unknown_device = -1;

using take_report = void (*)(void* taker, const char* message, const char* facts);

// The functions of one executable or shared library.
struct record_reader {
  // `cuguard run` calls it in programs of any version, so it stays first, as `process` and `reader` do below.
  void (*describe_for_dump)(take_report, void* taker) noexcept;
  void (*name_kernel)(const void*, text&) noexcept;
  // Reports what a guard recorded as it stopped a kernel. False if none did.
  bool (*describe_stop)(report&) noexcept;
  // Reports the skipped accesses that are due to a wait. False if there is none.
  bool (*describe_skips)(report&, const char* call, guard_token waiter) noexcept;
  // Lists the launches that may have failed, or adds what is known of the one that a guard has confirmed.
  void (*describe_launches)(report&, const launch_site* confirmed) noexcept;
};

struct launch_in_progress;

// Those of one that uses cuguard::capture.
struct capture_hooks {
  void (*before_launch)(launch_in_progress&) noexcept;
  void (*after_launch)(launch_in_progress&) noexcept;
  // Notes a failure that invalidated a capture. True if it has also written the report.
  bool (*describe_failure)(report&, const char* call, bool pending) noexcept;
};

struct record_head {
  int process;
  const record_reader* reader;
  const capture_hooks* captures;
  guard_memory* guards;  // a list of every library's
  // A wait advances the clock before it starts, and a launch reads it once it is queued. A launch is therefore covered
  // by a wait that found the clock no earlier than it did.
  unsigned long long clock;
  unsigned long long device_waits[device_limit];
};

// Set once this executable or shared library has launched or waited.
CUGUARD_DETAIL_LOCAL record_head* attached_record = nullptr;

CUGUARD_DETAIL_COLD bool is_own_record(const void* memory) noexcept {
  return __atomic_load_n(&static_cast<const record_head*>(memory)->process, __ATOMIC_ACQUIRE) ==
         cuguard_detail_process_id();
}

CUGUARD_DETAIL_COLD record_head* find_record() noexcept {
  record_head* const attached = __atomic_load_n(&attached_record, __ATOMIC_ACQUIRE);
  return attached ? attached : static_cast<record_head*>(os::find_named_memory(record_name, is_own_record));
}

CUGUARD_DETAIL_COLD const record_reader* find_reader() noexcept {
  const record_head* const record = find_record();
  return record ? __atomic_load_n(&record->reader, __ATOMIC_ACQUIRE) : nullptr;
}

// Whether some guard has skipped an access that no wait has reported.
CUGUARD_DETAIL_LOCAL bool has_skips() noexcept {
  const record_head* const record = __atomic_load_n(&attached_record, __ATOMIC_ACQUIRE);
  const guard_memory* memory = record ? __atomic_load_n(&record->guards, __ATOMIC_ACQUIRE) : nullptr;
  for (; memory; memory = memory->next) {
    for (const unsigned long long& claim : memory->faults.claims) {
      if (__atomic_load_n(&claim, __ATOMIC_RELAXED)) return true;
    }
  }
  return false;
}

// Brackets a call of cudaDeviceSynchronize.
class device_wait {
 public:
  CUGUARD_DETAIL_LOCAL device_wait() noexcept
      : record_(__atomic_load_n(&attached_record, __ATOMIC_ACQUIRE)),
        started_(record_ ? __atomic_fetch_add(&record_->clock, 1, __ATOMIC_SEQ_CST) : 0) {}

  CUGUARD_DETAIL_LOCAL cudaError_t ended(cudaError_t code) const noexcept {
    int device = device_limit;
    if (record_ && code == cudaSuccess && cudaGetDevice(&device) == cudaSuccess && device < device_limit) {
      __atomic_store_n(&record_->device_waits[device], started_, __ATOMIC_RELAXED);
    }
    return code;
  }

 private:
  record_head* record_;
  unsigned long long started_;
};

}  // namespace detail
CUGUARD_DETAIL_END
