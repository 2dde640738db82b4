// Detects launches that another module makes inside a launch_scope, and that CUDA refuses. A module with its own copy
// of cudart keeps its pending error to itself, so the driver's log is the only sign of those. The driver calls back
// during the failing call, so a healthy launch costs nothing.
#pragma once

#include <cstdio>
#include <cstring>
#include <cuguard/detail/launches/scope_state.hpp>

#include "../reporting/driver_log.ipp"
#include "../reporting/module.ipp"

CUGUARD_DETAIL_COLD_BEGIN

// Where this thread's innermost launch_scope wants a refusal stored. Null outside any scope.
inline thread_local foreign_refusal* watched_refusal = nullptr;

// Whether this thread is in the middle of a launch or a scope, of any module, that began after the first
// `launches_before` launches. Such an inner launch reports its own failure.
inline bool is_in_inner_launch(launch_record& record, unsigned long long launches_before) noexcept {
  for (launch_slot* slot = record.slots; slot != record.slots + launch_capacity; ++slot) {
    if (__atomic_load_n(&slot->queued_at, __ATOMIC_ACQUIRE) != held_slot) continue;
    const slot_lock lock(*slot);
    if (slot->entry.thread == thread_id() && slot->entry.number > launches_before &&
        slot->entry.kind != launch_kind::copy)
      return true;
  }
  return false;
}

// Returns the status if a message from the driver's log says that a launch failed, and otherwise 0. A kernel with no
// code for the GPU fails earlier, when the runtime looks it up, so that counts too.
inline int launch_status_in(const char* message) noexcept {
  int code = 0;
  char function[32] = "";
  if (std::sscanf(message, "Returning %d (%*[A-Z_0-9]) from %31s", &code, function) != 2) return 0;
  const bool lacks_code = code == cudaErrorNoKernelImageForDevice || code == cudaErrorUnsupportedPtxVersion;
  const bool is_launch = std::strncmp(function, "cuLaunch", 8) == 0 || std::strncmp(function, "cuGraphLaunch", 13) == 0;
  return is_launch || (lacks_code && std::strcmp(function, "cuLibraryGetKernel") == 0) ? code : 0;
}

// The callback for the driver's log. It stores the first launch in the scope that was refused to another copy of
// cudart.
inline void on_driver_log(void*, int /*level*/, char* characters, std::size_t length) noexcept {
  foreign_refusal* const refusal = watched_refusal;
  if (!refusal || refusal->code != 0) return;
  text message, caller, own_runtime;
  message.add("%.*s", static_cast<int>(length), characters);
  if (std::strncmp(message.c_str(), "Returning ", 10) != 0) {  // a reason comes just before the call's return
    std::snprintf(refusal->reason, sizeof refusal->reason, "%.255s", message.c_str());
    return;
  }
  const int code = launch_status_in(message.c_str());
  if (code != 0 && !is_in_inner_launch(*joined_record(), refusal->launches_before)) {
    os::add_caller_of_driver(caller);
    os::add_file_of(cudaGetErrorName(cudaSuccess), own_runtime);  // that string is in our own copy of cudart
  }
  // Our own cudart leaves the error pending, unless the program has dealt with it.
  if (caller.empty() || std::strcmp(caller.c_str(), own_runtime.c_str()) == 0) {
    refusal->reason[0] = '\0';
    return;
  }
  refusal->code = code;
  std::snprintf(refusal->library, sizeof refusal->library, "%.255s", std::strrchr(caller.c_str(), '/') + 1);
}

inline void* log_callback = nullptr;
inline int (*remove_log_callback)(void*) = nullptr;

inline void stop_watching_log(bool) noexcept {
  if (__atomic_load_n(&attached_record, __ATOMIC_ACQUIRE)) remove_log_callback(log_callback);  // unless this is a fork
}

// Registers on_driver_log until this module exits or is unloaded. Returns false if the driver has no log.
inline bool start_watching_log() noexcept {
  const internal_calls internal;
  int (*add_callback)(decltype(&on_driver_log), void*, void**);
  const bool is_added = find_in_driver("cuLogsRegisterCallback", &add_callback, first_driver_with_log) &&
                        find_in_driver("cuLogsUnregisterCallback", &remove_log_callback, first_driver_with_log) &&
                        add_callback(on_driver_log, nullptr, &log_callback) == 0;
  if (is_added) os::run_at_exit<stop_watching_log>();
  return is_added;
}

CUGUARD_DETAIL_COLD_END

CUGUARD_DETAIL_SOURCE_BEGIN

// Starts to store this thread's refused launch in `refusal`, until stop_watching is called.
inline void watch_for_refusals(foreign_refusal& refusal, const launch_record& record) noexcept {
  [[maybe_unused]] static const bool has_log = start_watching_log();
  refusal.launches_before = __atomic_load_n(&record.launches.count, __ATOMIC_RELAXED);
  refusal.reason[0] = '\0';
  refusal.outer = watched_refusal;
  watched_refusal = &refusal;
}

// Unlinks `refusal` from this thread's chain. It need not be the innermost, since an outer scope may be finished first.
inline void stop_watching(const foreign_refusal& refusal) noexcept {
  foreign_refusal** link = &watched_refusal;
  while (*link && *link != &refusal) link = &(*link)->outer;
  if (*link) *link = refusal.outer;
}

CUGUARD_DETAIL_SOURCE_END
