// The fence places a buffer next to an unmapped page, so that an overrun faults. This file has its modes, the position
// of a buffer in its pages, and the mapping of device pages. cuguard's buffers and the library that `cuguard run`
// preloads both use it.
#pragma once

#include <stddef.h>
#include <string.h>

#include "../base/c_and_cpp.h"

// `cuguard run --fence` gives its mode to the command in this variable.
#define CUGUARD_DETAIL_RUN_FENCE_VARIABLE "CUGUARD_RUN_FENCE"

CUGUARD_DETAIL_C_BEGIN

typedef enum cuguard_detail_fence_mode {
  cuguard_detail_fence_off,
  cuguard_detail_fence_aligned,
  cuguard_detail_fence_exact,
  cuguard_detail_fence_start,
  cuguard_detail_fence_unknown,
} cuguard_detail_fence_mode;

// Parses a fence mode. `name` is the value of an environment variable, and may be null.
CUGUARD_DETAIL_C_FUNCTION cuguard_detail_fence_mode cuguard_detail_fence_named(const char* name) {
  if (!name || !*name || strcmp(name, "0") == 0 || strcmp(name, "off") == 0) return cuguard_detail_fence_off;
  if (strcmp(name, "1") == 0 || strcmp(name, "aligned") == 0) return cuguard_detail_fence_aligned;
  if (strcmp(name, "exact") == 0) return cuguard_detail_fence_exact;
  return strcmp(name, "start") == 0 ? cuguard_detail_fence_start : cuguard_detail_fence_unknown;
}

CUGUARD_DETAIL_C_FUNCTION size_t cuguard_detail_round_up(size_t bytes, size_t unit) {
  return (bytes + unit - 1) / unit * unit;
}

// The offset of a buffer of `bytes` within its `mapped` bytes. An array that ends exactly at a page boundary is still
// aligned for its elements, because its size is a multiple of their alignment.
CUGUARD_DETAIL_C_FUNCTION size_t cuguard_detail_fenced_offset(cuguard_detail_fence_mode mode, size_t bytes,
                                                              size_t mapped) {
  if (mode == cuguard_detail_fence_start) return 0;
  return mapped - cuguard_detail_round_up(bytes, mode == cuguard_detail_fence_aligned ? 16 : 1);
}

// The next three structures have the layouts of the driver's CUmemLocation, CUmemAllocationProp and CUmemAccessDesc.
typedef struct cuguard_detail_location {
  int type;  // 1 for a device
  int number;
} cuguard_detail_location;

typedef struct cuguard_detail_page_kind {
  int type;  // 1 for pinned memory, which does not migrate
  int handle_types;
  cuguard_detail_location where;
  void* unused;
  unsigned char is_compressed, is_for_networks, more_flags[6];
} cuguard_detail_page_kind;

typedef struct cuguard_detail_access {
  cuguard_detail_location from;
  int rights;  // 3 to read and write
} cuguard_detail_access;

// The driver's virtual memory functions. Each row has our name for one, the driver's name, and the parameter types.
#define CUGUARD_DETAIL_PAGE_FUNCTIONS(X)                                                                   \
  X(page_size, cuMemGetAllocationGranularity, size_t*, const cuguard_detail_page_kind*, int)               \
  X(reserve, cuMemAddressReserve, char**, size_t, size_t, char*, unsigned long long)                       \
  X(unreserve, cuMemAddressFree, char*, size_t)                                                            \
  X(create, cuMemCreate, unsigned long long*, size_t, const cuguard_detail_page_kind*, unsigned long long) \
  X(release, cuMemRelease, unsigned long long)                                                             \
  X(map, cuMemMap, char*, size_t, size_t, unsigned long long, unsigned long long)                          \
  X(unmap, cuMemUnmap, char*, size_t)                                                                      \
  X(allow, cuMemSetAccess, char*, size_t, const cuguard_detail_access*, size_t)                            \
  X(count_devices, cuDeviceGetCount, int*)                                                                 \
  X(can_reach, cuDeviceCanAccessPeer, int*, int, int)

#define CUGUARD_DETAIL_DECLARE(name, symbol, ...) int (*name)(__VA_ARGS__);
typedef struct cuguard_detail_paging {
  CUGUARD_DETAIL_PAGE_FUNCTIONS(CUGUARD_DETAIL_DECLARE)
} cuguard_detail_paging;
#undef CUGUARD_DETAIL_DECLARE

// Maps the memory behind a handle at reserved addresses, for `device` to use. The mapping takes over the handle.
// Gives the driver's status.
CUGUARD_DETAIL_C_FUNCTION int cuguard_detail_map_handle(const cuguard_detail_paging* driver, char* start, size_t bytes,
                                                        unsigned long long handle, int device) {
  cuguard_detail_access access = {{1, device}, 3};
  int status = driver->map(start, bytes, 0, handle, 0), devices = 0, is_peer = 0;
  (void)driver->release(handle);
  if (status == 0 && (status = driver->allow(start, bytes, &access, 1)) != 0) (void)driver->unmap(start, bytes);
  if (status != 0) return status;

  // cudaDeviceEnablePeerAccess does not apply to this kind of memory, so grant access to every possible peer now.
  (void)driver->count_devices(&devices);
  for (int other = 0; other < devices; ++other) {
    access.from.number = other;
    if (other != device && driver->can_reach(&is_peer, other, device) == 0 && is_peer)
      (void)driver->allow(start, bytes, &access, 1);
  }
  return 0;
}

// Allocates physical memory of the given `kind`, and maps it as cuguard_detail_map_handle does.
CUGUARD_DETAIL_C_FUNCTION int cuguard_detail_map_pages(const cuguard_detail_paging* driver, char* start, size_t bytes,
                                                       const cuguard_detail_page_kind* kind, int device) {
  unsigned long long handle = 0;
  const int status = driver->create(&handle, bytes, kind, 0);
  return status == 0 ? cuguard_detail_map_handle(driver, start, bytes, handle, device) : status;
}

CUGUARD_DETAIL_C_END
