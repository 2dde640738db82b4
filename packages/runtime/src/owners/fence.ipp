// Allocates memory that lies against an unmapped page, so that a kernel which steps outside it faults at once.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <cuguard/detail/owners/allocation.hpp>

#include "../os/pages.ipp"
#include "../record/driver_functions.ipp"
#include "../reporting/fence_mode.ipp"

CUGUARD_DETAIL_COLD_BEGIN

// Looks up the driver's functions for virtual memory. Returns false if any is missing.
inline bool find_paging(cuguard_detail_paging& driver) noexcept {
#define CUGUARD_DETAIL_FIND(name, symbol, ...) \
  if (!find_in_driver(#symbol, &driver.name)) return false;
  CUGUARD_DETAIL_PAGE_FUNCTIONS(CUGUARD_DETAIL_FIND)
#undef CUGUARD_DETAIL_FIND
  return true;
}

// Begins a fenced allocation as cudaMalloc would: it creates the context, or fails if that is lost. It also sets
// `memory.device`.
inline cudaError_t begin_fenced_allocation(allocation& memory) noexcept {
  const cudaError_t code = cudaFree(nullptr);
  return code == cudaSuccess ? cudaGetDevice(&memory.device) : code;
}

// Waits for the kernels that may still be using the memory, as cudaFree would.
inline cudaError_t wait_before_free(const allocation& memory) noexcept {
  const context_switch inside(memory.context);
  return drain_device();
}

// Allocates `memory.bytes` bytes, and fills in their addresses. A page on each side stays reserved, so that nothing
// else can be mapped there. The driver numbers its statuses as the runtime does, so they are simply cast.
inline cudaError_t allocate_fenced_on_device(allocation& memory, fence_mode mode) noexcept {
  cuguard_detail_paging driver;
  if (const cudaError_t code = begin_fenced_allocation(memory)) return code;
  if (!find_paging(driver)) return cudaErrorNotSupported;
  const cuguard_detail_page_kind kind{1, 0, {1, memory.device}, nullptr, 0, 0, {}};
  if (const int code = driver.page_size(&memory.page, &kind, 0)) return static_cast<cudaError_t>(code);
  memory.mapped = cuguard_detail_round_up(memory.bytes, memory.page);

  char* reserved = nullptr;
  const std::size_t reserved_bytes = memory.mapped + 2 * memory.page;
  if (driver.reserve(&reserved, reserved_bytes, 0, nullptr, 0) != 0) return cudaErrorMemoryAllocation;
  memory.first_page = reserved + memory.page;
  memory.data = memory.first_page + cuguard_detail_fenced_offset(mode, memory.bytes, memory.mapped);
  const int code = cuguard_detail_map_pages(&driver, memory.first_page, memory.mapped, &kind, memory.device);
  if (code != 0) (void)driver.unreserve(reserved, reserved_bytes);
  return static_cast<cudaError_t>(code);
}

inline cudaError_t free_fenced_on_device(const allocation& memory) noexcept {
  cuguard_detail_paging driver;
  if (const cudaError_t code = wait_before_free(memory)) return code;
  if (!find_paging(driver)) return cudaErrorNotSupported;
  int code = driver.unmap(memory.first_page, memory.mapped);
  if (code == 0) code = driver.unreserve(memory.first_page - memory.page, memory.mapped + 2 * memory.page);
  return static_cast<cudaError_t>(code);
}

// Whether pinned buffers can be fenced. A pinned buffer needs one address for the host and for kernels. Fenced memory
// is registered after it is mapped, and some systems, such as WSL2, give kernels a different address for such memory.
// Those systems get a warning and no fence.
inline bool can_fence_on_host() noexcept {
  const internal_calls internal;
  int devices = 0, has_one_address = 1;
  (void)cudaGetDeviceCount(&devices);
  for (int device = 0; device < devices && has_one_address; ++device)
    (void)cudaDeviceGetAttribute(&has_one_address, cudaDevAttrCanUseHostPointerForRegisteredMem, device);
  static bool has_warned = false;
  if (!has_one_address && !__atomic_exchange_n(&has_warned, true, __ATOMIC_RELAXED))
    std::fputs("cuguard: this system cannot fence pinned memory, so CUGUARD_FENCE applies only to device buffers\n",
               stderr);
  return has_one_address;
}

inline cudaError_t allocate_fenced_on_host(allocation& memory, fence_mode mode) noexcept {
  cudaError_t code = begin_fenced_allocation(memory);
  if (code != cudaSuccess) return code;
  memory.page = os::fence_bytes;
  memory.mapped = cuguard_detail_round_up(memory.bytes, memory.page);
  char* const start = os::map_between_fences(memory.mapped);
  if (!start) return cudaErrorMemoryAllocation;
  code = cudaHostRegister(start, memory.mapped, cudaHostRegisterMapped | cudaHostRegisterPortable);
  if (code != cudaSuccess) os::unmap_with_fences(start, memory.mapped);
  memory.first_page = start;
  memory.data = start + cuguard_detail_fenced_offset(mode, memory.bytes, memory.mapped);
  return code;
}

inline cudaError_t free_fenced_on_host(const allocation& memory) noexcept {
  cudaError_t code = wait_before_free(memory);
  if (code == cudaSuccess) code = cudaHostUnregister(memory.first_page);
  if (code == cudaSuccess) os::unmap_with_fences(memory.first_page, memory.mapped);
  return code;
}

CUGUARD_DETAIL_COLD_END
