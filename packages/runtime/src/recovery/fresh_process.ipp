// The checks and reports for work that runs in a fresh process.
#pragma once

#include <cstring>
#include <cuguard/recovery/fresh_process.hpp>
#include <set>
#include <string>

#include "../os/child_process.ipp"
#include "../os/modules.ipp"
#include "../os/threads.ipp"
#include "../reporting/checks.ipp"

CUGUARD_DETAIL_COLD_BEGIN

inline const char* intern_string(const char* text) {
  static os::mutex lock{};
  static auto* const kept = new std::set<std::string>;
  lock.lock();
  const char* const characters = kept->insert(text).first->c_str();
  lock.unlock();
  return characters;
}

inline void set_failure_listener(void (*listener)(const error&) noexcept) noexcept { notify_parent = listener; }

inline failure* wait_for_remaining_work(source_location where) noexcept {
  std::size_t free_bytes = 0, total_bytes = 0;
  const int state = os::ask_free_memory(free_bytes, total_bytes);
  const bool has_used_cuda = state == cudaSuccess || find_runtime_status(state).fatal;
  return has_used_cuda ? check_wait(cudaDeviceSynchronize(), "the wait at the end of the fresh process", where)
                       : nullptr;
}

inline failure* check_can_run_in_child(const void* work, const void* origin, bool is_served,
                                       source_location where) noexcept {
  text origin_file, work_file;
  os::add_file_of(origin, origin_file);
  os::add_file_of(work, work_file);
  if (is_served && std::strcmp(origin_file.c_str(), work_file.c_str()) == 0) return nullptr;
  report out(error_kind::bad_argument, look_up(cudaErrorInvalidValue), where);
  out.line(is_served
               ? "a fresh process can only run a function of the executable or library that starts it"
               : "main must first call cuguard::serve_fresh_process(), in the executable or library that starts a "
                 "fresh process");
  return refuse(out);
}

inline error error_for_ending(const os::child_exit& ending, const char* exception, double seconds,
                              source_location where) {
  const bool is_late = ending.timed_out && !exception;
  report out(is_late ? error_kind::timeout : error_kind::failed_process,
             look_up(is_late ? cudaErrorNotReady : cudaErrorUnknown), where);
  if (ending.start_error) {
    out.line("a fresh process could not be started: %s", std::strerror(ending.start_error));
  } else if (exception) {
    out.line("a fresh process ended with an exception: %s", exception);
    out.fact("exception", "%s", exception);
  } else if (is_late) {
    out.line("a fresh process did not finish within %.3g s, and was killed", seconds > 0 ? seconds : 0);
    out.fact("seconds", "%.9g", seconds);
  } else if (ending.signal) {
    out.line("a fresh process was ended by signal %d (%s)", ending.signal, os::signal_name(ending.signal));
    out.fact("signal", "%d", ending.signal);
  } else {
    out.line("a fresh process exited before its function returned");
    if (ending.exit_code >= 0) out.current_line().add(", with code %d", ending.exit_code);
    if (ending.exit_code >= 0) out.fact("exit_code", "%d", ending.exit_code);
  }
  out.place("at", where);
  failure* const found = out.finish();
  write_to_file(*found, "returned");
  return to_error(found);
}

CUGUARD_DETAIL_COLD_END
