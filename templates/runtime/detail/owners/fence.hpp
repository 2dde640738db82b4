// Allocates memory that ends at an unmapped page, so that any kernel which runs past its end faults at once.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstdio>

#include "../os/pages.hpp"
#include "../record/driver_functions.hpp"
#include "fence_mode.hpp"

CUGUARD_DETAIL_BEGIN
namespace detail {

// A buffer's memory.
struct allocation {
  void* data;
  context_ref context;
  // The rest is needed only under the fence.
  std::size_t bytes;   // from `data` to the fence
  std::size_t mapped;  // from the start of the first page to the fence; 0 if there is no fence
  std::size_t page;
  int device;
};

CUGUARD_DETAIL_TRIVIAL inline std::size_t round_up(std::size_t bytes, std::size_t unit) noexcept {
  return (bytes + unit - 1) / unit * unit;
}

CUGUARD_DETAIL_TRIVIAL inline char* first_page(const allocation& memory) noexcept {
  return static_cast<char*>(memory.data) + memory.bytes - memory.mapped;
}

// The driver's virtual memory interface. Its statuses have the runtime's numbers.
struct virtual_memory {
  struct location {
    int type;  // 1 for a device
    int device;
  };
  struct properties {
    int type;  // 1 for memory that stays where it is
    int handle_types;
    location where;
    void* unused[2];
  };
  struct access {
    location from;
    int rights;  // 3 to read and write
  };
  using flags = unsigned long long;
  using handle = unsigned long long;

  CUGUARD_DETAIL_COLD bool find() noexcept {
    return find_in_driver("cuMemGetAllocationGranularity", &granularity) &&
           find_in_driver("cuMemAddressReserve", &reserve) && find_in_driver("cuMemAddressFree", &unreserve) &&
           find_in_driver("cuMemCreate", &create) && find_in_driver("cuMemRelease", &release) &&
           find_in_driver("cuMemMap", &map) && find_in_driver("cuMemUnmap", &unmap) &&
           find_in_driver("cuMemSetAccess", &allow);
  }

  cudaError_t (*granularity)(std::size_t*, const properties*, int);
  cudaError_t (*reserve)(char**, std::size_t, std::size_t, char*, flags);
  cudaError_t (*unreserve)(char*, std::size_t);
  cudaError_t (*create)(handle*, std::size_t, const properties*, flags);
  cudaError_t (*release)(handle);
  cudaError_t (*map)(char*, std::size_t, std::size_t, handle, flags);
  cudaError_t (*unmap)(char*, std::size_t);
  cudaError_t (*allow)(char*, std::size_t, const access*, std::size_t);
};

// Both kinds start as cudaMalloc does, by making the context or failing with its fault.
CUGUARD_DETAIL_COLD cudaError_t start_fenced(allocation& memory) noexcept {
  const cudaError_t code = cudaFree(nullptr);
  return code == cudaSuccess ? cudaGetDevice(&memory.device) : code;
}

// To free memory is to wait for the kernels that may be using it.
CUGUARD_DETAIL_COLD cudaError_t wait_for_users(const allocation& memory) noexcept {
  const context_switch inside(memory.context);
  return drain_device();
}

// `memory.bytes` is given. The addresses on both sides stay reserved, so that nothing else can be mapped there.
CUGUARD_DETAIL_COLD cudaError_t allocate_fenced_on_device(allocation& memory) noexcept {
  virtual_memory driver;
  cudaError_t code = start_fenced(memory);
  if (code != cudaSuccess) return code;
  if (!driver.find()) return cudaErrorNotSupported;
  const virtual_memory::properties wanted{1, 0, {1, memory.device}, {}};
  if ((code = driver.granularity(&memory.page, &wanted, 0)) != cudaSuccess) return code;
  memory.mapped = round_up(memory.bytes, memory.page);

  virtual_memory::handle pages = 0;
  char* reserved = nullptr;
  if ((code = driver.create(&pages, memory.mapped, &wanted, 0)) != cudaSuccess) return code;
  code = driver.reserve(&reserved, memory.mapped + 2 * memory.page, 0, nullptr, 0);
  char* const start = code == cudaSuccess ? reserved + memory.page : nullptr;
  if (code == cudaSuccess) code = driver.map(start, memory.mapped, 0, pages, 0);
  (void)driver.release(pages);  // the mapping keeps them
  virtual_memory::access access{{1, memory.device}, 3};
  if (code == cudaSuccess && (code = driver.allow(start, memory.mapped, &access, 1)) != cudaSuccess)
    (void)driver.unmap(start, memory.mapped);
  if (code != cudaSuccess) {
    if (start) (void)driver.unreserve(reserved, memory.mapped + 2 * memory.page);
    return code;
  }
  memory.data = start + memory.mapped - memory.bytes;

  // cudaDeviceEnablePeerAccess does nothing for such memory, so every device that could be given it has it.
  int devices = 0, is_peer = 0;
  (void)cudaGetDeviceCount(&devices);
  for (int& other = access.from.device = 0; other < devices; ++other) {
    if (other != memory.device && cudaDeviceCanAccessPeer(&is_peer, other, memory.device) == cudaSuccess && is_peer)
      (void)driver.allow(start, memory.mapped, &access, 1);
  }
  return cudaSuccess;
}

CUGUARD_DETAIL_COLD cudaError_t free_fenced_on_device(const allocation& memory) noexcept {
  virtual_memory driver;
  cudaError_t code = wait_for_users(memory);
  if (code == cudaSuccess)
    code = driver.find() ? driver.unmap(first_page(memory), memory.mapped) : cudaErrorNotSupported;
  if (code == cudaSuccess) code = driver.unreserve(first_page(memory) - memory.page, memory.mapped + 2 * memory.page);
  return code;
}

// A pinned buffer has one address for the host and for kernels. Some systems, such as WSL2, give kernels another
// address for memory that was registered afterwards, as fenced memory is. Those get no fence.
CUGUARD_DETAIL_COLD bool can_fence_on_host() noexcept {
  const own_calls unnoticed;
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

CUGUARD_DETAIL_COLD cudaError_t allocate_fenced_on_host(allocation& memory) noexcept {
  cudaError_t code = start_fenced(memory);
  if (code != cudaSuccess) return code;
  memory.page = os::fence_bytes;
  memory.mapped = round_up(memory.bytes, memory.page);
  char* const start = os::map_between_fences(memory.mapped);
  if (!start) return cudaErrorMemoryAllocation;
  code = cudaHostRegister(start, memory.mapped, cudaHostRegisterMapped | cudaHostRegisterPortable);
  if (code != cudaSuccess) os::unmap_with_fences(start, memory.mapped);
  memory.data = start + memory.mapped - memory.bytes;
  return code;
}

CUGUARD_DETAIL_COLD cudaError_t free_fenced_on_host(const allocation& memory) noexcept {
  cudaError_t code = wait_for_users(memory);
  if (code == cudaSuccess) code = cudaHostUnregister(first_page(memory));
  if (code == cudaSuccess) os::unmap_with_fences(first_page(memory), memory.mapped);
  return code;
}

}  // namespace detail
CUGUARD_DETAIL_END
