#pragma once

#include <cstring>

#include "config.hpp"
#include "runtime_statuses.hpp"

CUGUARD_DETAIL_BEGIN

/// A status exactly as a CUDA library gave it.
struct status {
  const char* library;  ///< "runtime"
  int code;
  const char* name;

  friend bool operator==(const status& left, cudaError_t right) noexcept {
    return left.code == static_cast<int>(right) && std::strcmp(left.library, "runtime") == 0;
  }
  friend bool operator==(cudaError_t left, const status& right) noexcept { return right == left; }
  friend bool operator!=(const status& left, cudaError_t right) noexcept { return !(left == right); }
  friend bool operator!=(cudaError_t left, const status& right) noexcept { return !(right == left); }
};

namespace detail {

// What the generated table lacks, because the toolkit or the status is newer, comes from the runtime itself.
CUGUARD_DETAIL_COLD status_entry look_up(cudaError_t code) noexcept {
  status_entry entry{static_cast<int>(code), false, nullptr, nullptr};
  if (const status_entry* known = find_runtime_status(entry.code)) entry = *known;
  if (!entry.name) entry.name = cudaGetErrorName(code);
  if (!entry.advice) entry.advice = cudaGetErrorString(code);
  return entry;
}

// Clears the runtime's pending error if it is the one being dealt with. Any other stays for the next check to report.
CUGUARD_DETAIL_COLD void settle(cudaError_t code) noexcept {
  if (cudaPeekAtLastError() == code) (void)cudaGetLastError();
}

}  // namespace detail

CUGUARD_DETAIL_END
