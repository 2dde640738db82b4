// What a ptr holds whatever its element type, and the guard on an access through it.
#pragma once

#include "guard.hpp"

CUGUARD_DETAIL_BEGIN
namespace detail {

// A block of memory, by its first byte and its length.
struct memory_block {
  char* start;
  std::size_t bytes;
};

// A position in a block of memory. The offset wraps around, so one unsigned comparison checks both ends.
struct pointer_state {
  CUGUARD_DETAIL_INLINE std::uintptr_t address() const noexcept {
    return reinterpret_cast<std::uintptr_t>(block.start) + offset;
  }

  // Sets `limit` for elements of that size and alignment. A step keeps the alignment, so it is tested only here.
  CUGUARD_DETAIL_INLINE void set_limit(std::size_t element_bytes, std::size_t alignment) noexcept {
    limit = address() % alignment == 0 && block.bytes >= element_bytes ? block.bytes - element_bytes + 1 : 0;
  }

  memory_block block{};
  std::size_t offset = 0;  // in bytes, from block.start
  std::size_t limit = 0;   // an element may be accessed at any offset below this
  guard_token token = 0;
  // Where a kernel last stepped or cast the pointer. C++ gives operator-> no way to learn its own caller's line.
  call_site moved{nullptr, 0, nullptr};
};

// Whether this code is running in a kernel. The strings of a call_site can be read only on the side that made it.
CUGUARD_DETAIL_INLINE bool is_in_kernel() noexcept {
#if defined(__CUDA_ARCH__)
  return true;
#elif CUGUARD_DETAIL_HAS_GPU
  return false;
#else
  return cuda_on_cpu::is_in_kernel;
#endif
}

// Reports a bad access of `Bytes` bytes at `offset`, in whichever terms explain it. It is not inlined, so that each
// access in a kernel needs only one call. The parameters are scalars, which stay in registers.
template <guard_mode Mode, long long Bytes, std::size_t Alignment, bool IsArrow>
static CUGUARD_DETAIL_HOST_DEVICE CUGUARD_DETAIL_NO_INLINE void fail_access(guard_token token, const char* start,
                                                                            std::size_t size, long long offset,
                                                                            const char* file, int line,
                                                                            const char* function) {
  const std::uintptr_t address = reinterpret_cast<std::uintptr_t>(start) + static_cast<std::uintptr_t>(offset);
  const char* message =
      IsArrow ? "{bytes} bytes at byte {offset}, size {size_bytes} bytes, through -> on the pointer stepped here"
              : "{bytes} bytes at byte {offset}, size {size_bytes} bytes";
  violation found = violation_of(violation_kind::bad_index, axis::none, Bytes, offset, size);
  if (address % Alignment != 0) {
    message = IsArrow ? "address {address} is not a multiple of {alignment}, through -> on the pointer stepped here"
                      : "address {address} is not a multiple of {alignment}";
    found = violation_of(violation_kind::bad_view, axis::none, reinterpret_cast<const void*>(address), Alignment);
  } else if (offset % Bytes == 0 && size % Bytes == 0) {
    message =
        IsArrow ? "index {index}, size {size}, through -> on the pointer stepped here" : "index {index}, size {size}";
    found = violation_of(violation_kind::bad_index, axis::none, offset / Bytes, size / Bytes);
  }
  report_violation<Mode>(token, found, message, {file, line, function});
}

// Returns the T that is `bytes` beyond a pointer, or a dummy if its guard has failed and the access is skipped.
template <class T, guard_mode Mode, bool IsArrow = false>
CUGUARD_DETAIL_GUARDED T& element_at(const pointer_state& pointer, std::size_t bytes, const call_site& at) {
  const std::size_t offset = pointer.offset + bytes;
  T* const element = reinterpret_cast<T*>(pointer.block.start + offset);
  if constexpr (Mode != guard_mode::off) {
    if (CUGUARD_DETAIL_RARELY(offset >= pointer.limit)) {
      fail_access<Mode, sizeof(T), alignof(T), IsArrow>(pointer.token, pointer.block.start, pointer.block.bytes,
                                                        static_cast<long long>(offset), at.file, at.line, at.function);
      if constexpr (Mode == guard_mode::stop) end_stopped_thread();
      return skipped_element(element);
    }
  }
  return *element;
}

#ifndef __CUDACC_RTC__
// The fallback for a file that includes only device.cuh. known_memory.hpp, which cuguard.cuh includes, adds an overload
// that takes a `policy*` and so is the better match.
template <class T>
memory_block allocation_around(const void*, T*) noexcept {
  static_assert(sizeof(T*) == 0, "include cuguard.cuh to look up the bounds of a bare pointer, or give a count");
  return {};
}
#endif

}  // namespace detail
CUGUARD_DETAIL_END
