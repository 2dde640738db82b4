// The driver keeps a log of its own, which gives a reason for some refusals.
#pragma once

#include <cstdlib>
#include <cstring>

#include "../os/launches.hpp"
#include "status.hpp"

CUGUARD_DETAIL_BEGIN
namespace detail {

// Adds the reason for this thread's last failure, if that was a launch which returned `code`. Adds nothing before CUDA
// 12.9. An entry is "[time][thread][CUDA][E] words", and a reason comes just before the entry for the call's return.
CUGUARD_DETAIL_COLD void add_logged_reason([[maybe_unused]] int code, [[maybe_unused]] text& reason) noexcept {
#if CUDART_VERSION >= 12090
  // Each entry is used once, so that a refusal which the driver never saw does not get an older one's reason.
  static thread_local cudaLogIterator read_so_far = 0;
  static thread_local bool has_read = false;
  std::size_t size = 32767;
  char* const log = static_cast<char*>(std::calloc(size + 1, 1));
  if (!log) return;
  cudaError_t result = cudaLogsDumpToMemory(has_read ? &read_so_far : nullptr, log, &size, 0);
  if (result == cudaSuccess) result = cudaLogsCurrent(&read_so_far, 0);
  has_read = result == cudaSuccess;
  settle(result);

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
#endif
}

}  // namespace detail
CUGUARD_DETAIL_END
