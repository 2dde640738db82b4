// The copies to and from a buffer. Each returns null on success.
#pragma once

#include <cstddef>

#include "../failure/failure.hpp"
#include "../failure/process_state.hpp"

CUGUARD_DETAIL_BEGIN
namespace detail {

struct copy_sides {
  void* to;
  const void* from;
  std::size_t bytes;
  const char* to_name;  // empty unless that side is a buffer with a name
  const char* from_name;
};

// The failure for a copy between ranges with these numbers of elements.
CUGUARD_DETAIL_API failure* size_mismatch_failure(copy_sides sides, std::size_t to, std::size_t from,
                                                  source_location where) noexcept;

// Copies on a default stream, after the work that may use either side, and waits. `own` is the buffer's context.
CUGUARD_DETAIL_API failure* copy_and_wait(copy_sides sides, context_ref own, cudaStream_t stream,
                                          source_location where) noexcept;

// Queues a copy on `stream`, and records it so that a later copy_and_wait can wait for it.
CUGUARD_DETAIL_API failure* copy_without_waiting(copy_sides sides, cudaStream_t stream, source_location where) noexcept;

// Records that work which uses the memory at `address` has just been queued on `stream`, for the same purpose.
CUGUARD_DETAIL_API void record_use(const volatile void* address, cudaStream_t stream) noexcept;

}  // namespace detail
CUGUARD_DETAIL_END
