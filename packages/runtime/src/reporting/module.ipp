// Joins this module to the process's launch record, on its first launch, wait or allocation. From then until it exits
// or is unloaded, the module offers its callbacks to the others, and checks for faults that nothing has reported.
#pragma once

#include "../record/tracing.ipp"
#include "dump_report.ipp"
#include "last_checks.ipp"

CUGUARD_DETAIL_COLD_BEGIN

inline constexpr record_reader module_reader = {describe_for_dump, copy_kernel_name, describe_fault, describe_skips,
                                                report_before_abort};

// Makes this module's last check, and withdraws its callbacks. It runs at exit, or when the module is unloaded. Another
// module's callbacks take over, if there is one.
inline void leave_record(bool is_failing) noexcept {
  launch_record* const record = module_record();
  if (!record) return;
  __atomic_store_n(&module_driver.launch, nullptr, __ATOMIC_RELAXED);
  check_at_exit(*record, is_failing);

  cuguard_detail_lock(stderr);
  for (guard_memory* memory = first_module_guard_memory(); memory; memory = memory->next_in_module)
    memory->name_kernel = nullptr;
  __atomic_store_n(&record->module_serials[module_recorder.serial % module_capacity], 0u, __ATOMIC_RELEASE);
  const record_reader* other = nullptr;
  for (unsigned i = 0; i < module_capacity; ++i) {
    if (__atomic_load_n(&record->module_serials[i], __ATOMIC_ACQUIRE)) other = record->module_readers[i];
  }
  __atomic_store_n(&record->head.reader, other, __ATOMIC_RELEASE);
  if (os::is_abort_handler(report_before_abort))
    other ? os::catch_aborts(other->on_abort, nullptr) : os::restore_aborts(record->earlier_abort_action);
  const capture_hooks* own = __atomic_load_n(&module_recorder.captures, __ATOMIC_RELAXED);
  __atomic_compare_exchange_n(&record->head.captures, &own, nullptr, false, __ATOMIC_RELEASE, __ATOMIC_RELAXED);
  __atomic_store_n(&module_recorder.exiting_thread, thread_id(), __ATOMIC_RELAXED);
  cuguard_detail_unlock(stderr);

  __atomic_sub_fetch(&this_process().active_modules, 1, __ATOMIC_RELAXED);
  decide_exit_code(is_failing);
}

// Publishes this module's callbacks, and schedules leave_record. It runs on joining, and again if the destructor of a
// global launches after leave_record, since that launch needs a check at exit of its own.
inline void enter_record(launch_record& record) noexcept {
  cuguard_detail_lock(stderr);
  const unsigned index = module_recorder.serial % module_capacity;
  for (guard_memory* memory = first_module_guard_memory(); memory; memory = memory->next_in_module)
    memory->name_kernel = copy_kernel_name;
  __atomic_store_n(&record.module_readers[index], &module_reader, __ATOMIC_RELEASE);
  __atomic_store_n(&record.module_serials[index], module_recorder.serial, __ATOMIC_RELEASE);
  if (!__atomic_exchange_n(&record.head.reader, &module_reader, __ATOMIC_ACQ_REL) &&
      !os::is_abort_handler(report_before_abort))
    os::catch_aborts(report_before_abort, &record.earlier_abort_action);
  __atomic_store_n(&module_recorder.exiting_thread, 0, __ATOMIC_RELAXED);
  __atomic_add_fetch(&this_process().active_modules, 1, __ATOMIC_RELAXED);
  cuguard_detail_unlock(stderr);
  os::run_at_exit<leave_record>();
}

// A forked child shares the record and the guard memory with its parent, and must leave them alone.
inline void detach_in_forked_child() noexcept {
  launch_record* const record = module_record();
  if (record && os::is_abort_handler(report_before_abort)) os::restore_aborts(record->earlier_abort_action);
  attached_record = nullptr;
  module_guard_memories = nullptr;
}

// Finds or creates the launch record, gives this module a serial number, and publishes its callbacks.
inline void join_record() noexcept {
  if (!find_driver_functions(module_driver)) return;
  cuguard_detail_lock(stderr);
  launch_record* record = record_of(find_record());
  module_recorder.trace = read_trace_mode(!record);
  if (!record) record = static_cast<launch_record*>(os::map_named_memory(record_name, sizeof(launch_record)));
  if (record) {
    if (record->module_count == 0) record->clock = 1;  // 0 is the time of no wait
    unsigned tries = 0;
    do module_recorder.serial = ++record->module_count;
    while (__atomic_load_n(&record->module_serials[module_recorder.serial % module_capacity], __ATOMIC_RELAXED) &&
           ++tries < module_capacity);
    enter_record(*record);
    __atomic_store_n(&record->head.process, cuguard_detail_process_id(), __ATOMIC_RELEASE);
    __atomic_store_n(&attached_record, &record->head, __ATOMIC_RELEASE);
  }
  cuguard_detail_unlock(stderr);
  os::run_in_forked_children(detach_in_forked_child);
  os::run_at_quick_exit<check_at_quick_exit>();
}

inline launch_record* join_record_once() noexcept {
  [[maybe_unused]] static const bool tried = (join_record(), true);
  return module_record();
}

CUGUARD_DETAIL_COLD_END

CUGUARD_DETAIL_SOURCE_BEGIN

// Returns the launch record, and joins it on the first call. Returns null if there is no driver, or no memory for the
// record. Launches then go unrecorded.
[[gnu::always_inline]] inline launch_record* joined_record() noexcept {
  launch_record* const record = module_record();
  return CUGUARD_DETAIL_USUALLY(record) ? record : join_record_once();
}

// Like joined_record, for work that is about to be queued. If this thread has already run the module's exit handler,
// the handler is registered again.
[[gnu::always_inline]] inline launch_record* record_for_new_work() noexcept {
  launch_record* const record = joined_record();
  if (CUGUARD_DETAIL_RARELY(record &&
                            __atomic_load_n(&module_recorder.exiting_thread, __ATOMIC_RELAXED) == thread_id()))
    enter_record(*record);
  return record;
}

CUGUARD_DETAIL_SOURCE_END
