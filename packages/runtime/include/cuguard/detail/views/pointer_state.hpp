// What a ptr holds whatever its element type, and the guard on an access through it.
#pragma once

#include "guard.hpp"

CUGUARD_DETAIL_BEGIN
namespace detail {

// What is known of the bounds of a ptr.
enum class block_kind : std::size_t {
  exact,
  from_bare_start,  // found from a bare pointer to the first byte, which could also be the end of another allocation
  unknown,          // CUDA does not know the memory, so the block holds nearly every address
  unreachable,      // no kernel can use the memory, so the block is empty; the host still may
};

// A block of memory. Its kind is in the top two bits of its length, which saves a failing kernel a register.
struct memory_block {
  static constexpr std::size_t most_bytes = (std::size_t{1} << 62) - 1;

  CUGUARD_DETAIL_INLINE static memory_block of(char* first, std::size_t length, block_kind known) noexcept {
    return {first, static_cast<std::size_t>(known) << 62 | (length < most_bytes ? length : most_bytes)};
  }

  CUGUARD_DETAIL_INLINE std::size_t bytes() const noexcept { return kind_and_bytes & most_bytes; }
  CUGUARD_DETAIL_INLINE block_kind kind() const noexcept { return static_cast<block_kind>(kind_and_bytes >> 62); }
  CUGUARD_DETAIL_INLINE bool is_in_doubt() const noexcept { return kind() >= block_kind::unknown; }

  char* start;
  std::size_t kind_and_bytes;
};

// A position in a block of memory. The offset wraps around, so one unsigned comparison checks both ends.
struct pointer_state {
  CUGUARD_DETAIL_INLINE std::uintptr_t address() const noexcept {
    return reinterpret_cast<std::uintptr_t>(block.start) + offset;
  }

  // Sets `limit` for elements of that size and alignment. A step keeps the alignment, so it is tested only here.
  CUGUARD_DETAIL_INLINE void set_limit(std::size_t element_bytes, std::size_t alignment) noexcept {
    limit = address() % alignment == 0 && block.bytes() >= element_bytes ? block.bytes() - element_bytes + 1 : 0;
  }

  // Points to `at`, within these bounds. The limit must be set afterwards.
  CUGUARD_DETAIL_INLINE void point_to(std::uintptr_t at, memory_block bounds) noexcept {
    block = bounds;
    offset = at - reinterpret_cast<std::uintptr_t>(bounds.start);
  }

  // How many elements of that size can be accessed from here on.
  CUGUARD_DETAIL_INLINE std::size_t size(std::size_t element_bytes) const noexcept {
    return offset < limit ? (block.bytes() - offset) / element_bytes : 0;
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

// Whether this is the host, using memory that only kernels are barred from.
CUGUARD_DETAIL_INLINE bool is_left_to_host(const memory_block& block) noexcept {
  return !is_in_kernel() && block.kind() == block_kind::unreachable;
}

#define CUGUARD_DETAIL_UNREACHABLE_MEMORY \
  "address {address} is in no CUDA allocation (it was freed, or is host memory that is not pinned)"
#define CUGUARD_DETAIL_MAYBE_AN_END \
  " (if the bare pointer was the end of the allocation before this one, pass ptr(first, count) + count)"
#define CUGUARD_DETAIL_ACCESS(text) (IsArrow ? text ", through -> on the pointer stepped here" : text)

// Reports a bad access of `Bytes` bytes at `offset`, in whichever terms explain it. It is not inlined, so that each
// access in a kernel needs only one call. The parameters are scalars, which stay in registers.
template <guard_mode Mode, long long Bytes, std::size_t Alignment, bool IsArrow>
static CUGUARD_DETAIL_HOST_DEVICE CUGUARD_DETAIL_NO_INLINE void fail_access(guard_token token, char* start,
                                                                            std::size_t kind_and_bytes,
                                                                            long long offset, const char* file,
                                                                            int line, const char* function) {
  const std::uintptr_t address = reinterpret_cast<std::uintptr_t>(start) + static_cast<std::uintptr_t>(offset);
  const memory_block block{start, kind_and_bytes};
  const std::size_t size = block.bytes();
  const bool may_be_an_end = offset < 0 && block.kind() == block_kind::from_bare_start;
  const char* message =
      may_be_an_end ? CUGUARD_DETAIL_ACCESS(
                          "{bytes} bytes at byte {offset_bytes}, size {size_bytes} bytes" CUGUARD_DETAIL_MAYBE_AN_END)
                    : CUGUARD_DETAIL_ACCESS("{bytes} bytes at byte {offset_bytes}, size {size_bytes} bytes");
  violation found = violation_of(violation_kind::bad_index, axis::none, Bytes, offset, size);
  if (block.kind() == block_kind::unreachable) {
    message = CUGUARD_DETAIL_ACCESS(CUGUARD_DETAIL_UNREACHABLE_MEMORY);
    found = violation_of(violation_kind::bad_index, axis::none, reinterpret_cast<const void*>(address));
  } else if (address % Alignment != 0) {
    message = CUGUARD_DETAIL_ACCESS("address {address} is not a multiple of {alignment}");
    found = violation_of(violation_kind::bad_view, axis::none, reinterpret_cast<const void*>(address), Alignment);
  } else if (offset % Bytes == 0 && size % Bytes == 0) {
    message = may_be_an_end ? CUGUARD_DETAIL_ACCESS("index {index}, size {size}" CUGUARD_DETAIL_MAYBE_AN_END)
                            : CUGUARD_DETAIL_ACCESS("index {index}, size {size}");
    found = violation_of(violation_kind::bad_index, axis::none, offset / Bytes, size / Bytes);
  }
  report_violation<Mode>(token, found, message, {file, line, function});
}

#undef CUGUARD_DETAIL_ACCESS

// Guards the `count` elements of `element_bytes` each from a pointer on.
template <guard_mode Mode>
CUGUARD_DETAIL_GUARDED void guard_elements(const pointer_state& first, integer count, std::size_t element_bytes,
                                           const call_site& at) {
  const memory_block& block = first.block;
  const auto offset = static_cast<long long>(first.offset);
  const bool is_inside = first.offset <= block.bytes() && count.bits <= first.size(element_bytes);
  if (is_inside || is_left_to_host(block)) return;
  guard<Mode>(block.kind() != block_kind::unreachable, first.token, violation_kind::bad_index, axis::none, at,
              CUGUARD_DETAIL_UNREACHABLE_MEMORY, block.start + offset);
  guard<Mode>(false, first.token, violation_kind::bad_index, axis::none, at,
              offset < 0 && block.kind() == block_kind::from_bare_start
                  ? "{count} elements at byte {offset_bytes}, size {size_bytes} bytes" CUGUARD_DETAIL_MAYBE_AN_END
                  : "{count} elements at byte {offset_bytes}, size {size_bytes} bytes",
              count, offset, block.bytes());
}

#undef CUGUARD_DETAIL_MAYBE_AN_END
#undef CUGUARD_DETAIL_UNREACHABLE_MEMORY

// Returns the T that is `bytes` beyond a pointer, or a dummy if its guard has failed and the access is skipped.
template <class T, guard_mode Mode, bool IsArrow = false>
CUGUARD_DETAIL_GUARDED T& element_at(const pointer_state& pointer, std::size_t bytes, const call_site& at) {
  const std::size_t offset = pointer.offset + bytes;
  T* const element = reinterpret_cast<T*>(pointer.block.start + offset);
  if constexpr (Mode != guard_mode::off) {
    if (CUGUARD_DETAIL_RARELY(offset >= pointer.limit) && !is_left_to_host(pointer.block)) {
      fail_access<Mode, sizeof(T), alignof(T), IsArrow>(pointer.token, pointer.block.start,
                                                        pointer.block.kind_and_bytes, static_cast<long long>(offset),
                                                        at.file, at.line, at.function);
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
