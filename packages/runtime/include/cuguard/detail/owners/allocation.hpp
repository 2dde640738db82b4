// Allocates and frees the memory of a buffer.
#pragma once

#include <cstddef>

#include "../base/integer.hpp"
#include "../failure/failure.hpp"
#include "../failure/fault_record.hpp"
#include "../failure/process_state.hpp"
#include "../record/name_capacity.hpp"
#include "buffer_name.hpp"

CUGUARD_DETAIL_BEGIN
namespace detail {

enum class memory_kind : unsigned char { device, pinned, managed, stream_ordered, pooled };

// Where a buffer's memory is to come from.
struct memory_source {
  memory_kind kind;
  cudaStream_t stream = nullptr;  // for stream-ordered and pooled memory, and otherwise null
  cudaMemPool_t pool = nullptr;
};

struct allocation {
  void* data;  // null for an empty buffer
  std::size_t bytes;
  memory_source source;
  unsigned long long stream_id;  // of `source.stream`; 0 if that was being captured
  context_ref context;
  guard_token token;  // for views of the buffer, until a launch replaces it
  source_location created;
  char name[name_capacity];  // empty if the buffer has none
  // The remaining fields are used only for a fenced allocation: see os/fence.h.
  char* first_page;
  std::size_t mapped;  // 0 if there is no fence
  std::size_t page;
  int device;
};

// Fills in `memory`, whose `source` and `created` are set, or gives the failure. A count of 0 allocates nothing.
CUGUARD_DETAIL_API failure* allocate_buffer(allocation& memory, integer count, std::size_t element_bytes,
                                            buffer_name name) noexcept;

// Frees memory that is not empty, and logs a failure.
CUGUARD_DETAIL_API void release_buffer(const allocation& memory) noexcept;

// The token for a new view of a buffer that has a name. It makes no CUDA call.
CUGUARD_DETAIL_API guard_token named_view_token(const allocation& memory) noexcept;

}  // namespace detail
CUGUARD_DETAIL_END
