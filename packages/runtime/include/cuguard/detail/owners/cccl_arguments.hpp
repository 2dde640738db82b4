// Makes buffers and views arguments of CCCL's cuda::launch, cuda::copy_bytes and cuda::fill_bytes. Those pass each
// argument through any transform_launch_argument in its namespace, so none of CCCL's headers is needed here.
#pragma once

#include <cstdint>
#include <type_traits>

#include "buffer.hpp"

CUGUARD_DETAIL_BEGIN

namespace detail {

// CCCL takes the view from this object, queues its work, and then destroys the object. cuguard does not see that work,
// so the destructor records it for the waiting copies.
template <class View>
class cccl_argument {
 public:
  cccl_argument(View view, cudaStream_t stream) noexcept : view_(view), stream_(stream) {}
  cccl_argument(const cccl_argument&) = delete;

  CUGUARD_DETAIL_LOCAL ~cccl_argument() {
    // CCCL gives a handle with every bit set for work that goes to no stream, such as a graph's node.
    if (reinterpret_cast<std::uintptr_t>(stream_) != ~std::uintptr_t{0}) record_use(view_.data(), stream_);
  }

  // A reference, because cuda::std::span takes only an lvalue of a range that it does not know.
  View& transformed_argument() noexcept { return view_; }

 private:
  View view_;
  cudaStream_t stream_;
};

}  // namespace detail

/// CCCL calls these, and a program has no need to. A buffer becomes its view(), and a view stays as it is.
template <class Stream, class Buffer, class Default = detail::default_stream,
          std::enable_if_t<std::is_base_of_v<detail::any_buffer, Buffer>, int> = 0,
          guard_mode Mode = CUGUARD_DETAIL_DEFAULT_MODE>
auto transform_launch_argument(const Stream& stream, Buffer& buffer) {
  const auto view = buffer.template view<Mode>();
  return detail::cccl_argument(view, detail::stream_ref(stream).handle);
}

template <class Stream, class View, class Default = detail::default_stream,
          std::enable_if_t<detail::is_view<View>, int> = 0>
auto transform_launch_argument(const Stream& stream, const View& view) {
  return detail::cccl_argument(view, detail::stream_ref(stream).handle);
}

CUGUARD_DETAIL_END
