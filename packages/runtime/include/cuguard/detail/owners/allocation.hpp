// Allocates and frees the memory of a buffer.
#pragma once

#include <cstddef>

#include "../base/integer.hpp"
#include "../failure/failure.hpp"
#include "../failure/fault_record.hpp"
#include "../failure/process_state.hpp"

CUGUARD_DETAIL_BEGIN
namespace detail {

struct allocation {
  void* data;
  context_ref context;
  guard_token token;  // for views of the buffer, until a launch replaces it
  std::size_t bytes;
  // The remaining fields are used only for a fenced allocation: see os/fence.h.
  char* first_page;
  std::size_t mapped;  // 0 if there is no fence
  std::size_t page;
  int device;
};

// These fill in `memory`, or give the failure. A count of 0 allocates nothing.
CUGUARD_DETAIL_API failure* allocate_on_device(allocation& memory, integer count, std::size_t element_bytes,
                                               source_location where) noexcept;
CUGUARD_DETAIL_API failure* allocate_pinned(allocation& memory, integer count, std::size_t element_bytes,
                                            source_location where) noexcept;

CUGUARD_DETAIL_API cudaError_t free_on_device(const allocation& memory) noexcept;
CUGUARD_DETAIL_API cudaError_t free_pinned(const allocation& memory) noexcept;

}  // namespace detail
CUGUARD_DETAIL_END
