// The parameter types for the stream and the pool of a stream-ordered buffer.
#pragma once

#include <type_traits>

#include "../../owners/stream.hpp"
#include "stream_ref.hpp"

CUGUARD_DETAIL_BEGIN
namespace detail {

// Takes whatever stream_ref takes. Given a cuguard::stream, it also holds a share of that.
struct buffer_stream : stream_ref {
  template <class Stream, class Default = default_stream, std::enable_if_t<is_stream<Stream>, int> = 0>
  buffer_stream(const Stream& given) : stream_ref(given) {
    if constexpr (std::is_base_of_v<stream, Stream>) held = static_cast<const stream&>(given).owner_.share();
  }

  template <class Default = default_stream>
  buffer_stream(decltype(nullptr)) : stream_ref(nullptr) {}

  shared_stream held;
};

// Takes a raw cudaMemPool_t, or an owner or wrapper of one.
struct pool_ref {
  template <class Pool, std::enable_if_t<has_handle<Pool, cudaMemPool_t>, int> = 0>
  pool_ref(const Pool& pool) : handle(handle_of<cudaMemPool_t>(pool)) {}

  cudaMemPool_t handle;
};

}  // namespace detail
CUGUARD_DETAIL_END
