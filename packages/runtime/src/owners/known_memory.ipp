// Asks the driver which allocation an address is in.
#pragma once

#include <cstdint>
#include <cuguard/detail/owners/known_memory.hpp>

#include "../reporting/module.ipp"

CUGUARD_DETAIL_SOURCE_BEGIN

// The whole allocation that contains an address. For memory that a program maps itself, that is the range it reserved.
struct allocation_range {
  explicit allocation_range(const void* inside) noexcept {
    const int range_start_and_size[] = {11, 12};
    void* values[] = {&start, &bytes};
    if (module_driver.describe_pointer)
      module_driver.describe_pointer(2, range_start_and_size, values, reinterpret_cast<std::uintptr_t>(inside));
  }

  std::uintptr_t start = 0;
  std::size_t bytes = 0;  // 0 for memory that CUDA does not know
};

inline memory_block allocation_around(policy*, const volatile void* pointer) noexcept {
  joined_record();  // which finds the driver's functions
  const auto address = reinterpret_cast<std::uintptr_t>(pointer);
  allocation_range found(reinterpret_cast<void*>(address));
  if (found.bytes == 0) found = allocation_range(reinterpret_cast<void*>(address - 1));
  if (found.bytes == 0) return {reinterpret_cast<char*>(4096), std::size_t{1} << 62};
  return {reinterpret_cast<char*>(found.start), found.bytes};
}

CUGUARD_DETAIL_SOURCE_END
