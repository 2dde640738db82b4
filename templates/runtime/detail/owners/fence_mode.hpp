// CUGUARD_FENCE, which makes each buffer end at an unmapped page.
#pragma once

#include <cstdio>
#include <cstdlib>
#include <cstring>

#include "../base/config.hpp"

CUGUARD_DETAIL_BEGIN
namespace detail {

enum class fence_mode { off, aligned, exact };

CUGUARD_DETAIL_COLD fence_mode read_fence_mode() noexcept {
  const char* const value = std::getenv("CUGUARD_FENCE");
  if (!value || !*value || std::strcmp(value, "0") == 0 || std::strcmp(value, "off") == 0) return fence_mode::off;
  if (std::strcmp(value, "1") == 0) return fence_mode::aligned;
  if (std::strcmp(value, "exact") == 0) return fence_mode::exact;
  static bool has_warned = false;
  if (!__atomic_exchange_n(&has_warned, true, __ATOMIC_RELAXED))
    std::fprintf(stderr, "cuguard: CUGUARD_FENCE is \"%s\", which is not 1, exact or 0, so nothing is fenced\n", value);
  return fence_mode::off;
}

}  // namespace detail
CUGUARD_DETAIL_END
