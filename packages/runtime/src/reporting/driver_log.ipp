// Reads the driver's own log, which gives a reason for some refused launches.
#pragma once

#include <cstdlib>
#include <cstring>
#include <cuguard/detail/base/text.hpp>

#include "../os/threads.ipp"
#include "../record/internal_calls.ipp"

CUGUARD_DETAIL_COLD_BEGIN

constexpr unsigned first_driver_with_log = 12090;

// Appends the logged reason for this thread's last failure, if that was a launch which returned `code`. Appends nothing
// if the driver has no log. An entry is "[time][thread][CUDA][E] message", and a reason comes just before the entry for
// the call's return.
inline void add_logged_reason(int code, text& reason) noexcept {
  const internal_calls internal;
  int (*dump)(unsigned*, char*, std::size_t*, unsigned);
  int (*find_end)(unsigned*, unsigned);
  if (!find_in_driver("cuLogsDumpToMemory", &dump, first_driver_with_log) ||
      !find_in_driver("cuLogsCurrent", &find_end, first_driver_with_log)) {
    return;
  }
  // Each entry is used once, so that a refusal which the driver never saw does not get an older one's reason.
  static thread_local unsigned read_so_far = 0;
  static thread_local bool has_read = false;
  std::size_t size = 32767;
  char* const log = static_cast<char*>(std::calloc(size + 1, 1));
  if (!log) return;
  has_read = dump(has_read ? &read_so_far : nullptr, log, &size, 0) == 0 && find_end(&read_so_far, 0) == 0;

  text thread, ending;
  thread.add("][%lu][", os::thread_handle());
  ending.add("Returning %d (", code);
  const char *before = "", *last = "";
  char* rest = nullptr;
  for (char* entry = ::strtok_r(log, "\n", &rest); entry; entry = ::strtok_r(nullptr, "\n", &rest)) {
    const char* const words = std::strstr(entry, "] ");
    if (!words || !std::strstr(entry, thread.c_str())) continue;
    before = last;
    last = words + 2;
  }
  const bool is_ours = std::strstr(last, ending.c_str()) == last && std::strstr(last, " from cuLaunch");
  if (is_ours && std::strncmp(before, "Returning ", 10) != 0) reason.add("%s", before);
  std::free(log);
}

CUGUARD_DETAIL_COLD_END
