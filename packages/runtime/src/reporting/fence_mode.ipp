// Reads CUGUARD_FENCE, which puts each buffer against an unmapped page.
#pragma once

#include <cuguard/detail/os/fence.h>
#include <cstdio>
#include <cstdlib>

CUGUARD_DETAIL_COLD_BEGIN

using fence_mode = cuguard_detail_fence_mode;

// Returns the fence mode for device buffers, or with `is_for_host` for pinned ones. `cuguard run --fence` fences device
// memory itself, underneath cudaMalloc, so its variable applies here only to pinned buffers.
inline fence_mode read_fence_mode(bool is_for_host = false) noexcept {
  const char* value = is_for_host ? std::getenv(CUGUARD_DETAIL_RUN_FENCE_VARIABLE) : nullptr;
  if (!value) value = std::getenv("CUGUARD_FENCE");
  const fence_mode mode = cuguard_detail_fence_named(value);
  if (mode != cuguard_detail_fence_unknown) return mode;
  static bool has_warned = false;
  if (!__atomic_exchange_n(&has_warned, true, __ATOMIC_RELAXED))
    std::fprintf(stderr,
                 "cuguard: CUGUARD_FENCE is \"%s\", which is not aligned, exact, start or off, so nothing is fenced\n",
                 value);
  return cuguard_detail_fence_off;
}

CUGUARD_DETAIL_COLD_END
