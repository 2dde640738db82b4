// A monotonic clock, and short sleeps.
#pragma once

#include <time.h>

#include <cuguard/detail/os/clock.hpp>

CUGUARD_DETAIL_COLD_BEGIN

namespace os {

inline double seconds_now() noexcept {
  ::timespec now;
  ::clock_gettime(CLOCK_MONOTONIC, &now);
  return static_cast<double>(now.tv_sec) + static_cast<double>(now.tv_nsec) / 1e9;
}

inline void sleep_for(double seconds) noexcept {
  const ::timespec length{0, static_cast<long>(seconds * 1e9)};
  ::nanosleep(&length, nullptr);
}

}  // namespace os

CUGUARD_DETAIL_COLD_END
