// The parameter type for streams, and the meaning of the default stream in each file.
#pragma once

#include <type_traits>
#include <utility>

#include "../base/config.hpp"

CUGUARD_DETAIL_BEGIN
namespace detail {

// A null stream means the legacy or the per-thread default stream, depending on how each file is compiled. Only
// default_stream varies with that setting. Functions that depend on it take it as a template argument, so their symbols
// differ too, and they give CUDA an explicit handle. Streams, buffers and errors thus keep one type throughout a
// program that mixes both kinds of file.
inline namespace CUGUARD_DETAIL_STREAM_MODE {
struct default_stream {
#ifdef CUDA_API_PER_THREAD_DEFAULT_STREAM
  static cudaStream_t get() noexcept { return cudaStreamPerThread; }
#else
  static cudaStream_t get() noexcept { return cudaStreamLegacy; }
#endif
};
}  // namespace CUGUARD_DETAIL_STREAM_MODE

// Whether a `Wrapper` converts to a handle of that type, or gives one from get(), as cuda::stream_ref does.
template <class Wrapper, class Handle, class = Handle>
constexpr bool has_handle = std::is_convertible_v<const Wrapper&, Handle>;
template <class Wrapper, class Handle>
constexpr bool has_handle<Wrapper, Handle, decltype(std::declval<const Wrapper&>().get())> = true;

template <class Handle, class Wrapper>
[[gnu::always_inline]] inline Handle handle_of(const Wrapper& wrapper) {
  if constexpr (std::is_convertible_v<const Wrapper&, Handle>) {
    return wrapper;
  } else {
    return wrapper.get();
  }
}

template <class Stream>
constexpr bool is_stream = has_handle<Stream, cudaStream_t>;

// A stream parameter: takes cuguard::stream, a raw cudaStream_t, or another library's wrapper of one.
struct stream_ref {
  template <class Stream, class Default = default_stream, std::enable_if_t<is_stream<Stream>, int> = 0>
  stream_ref(const Stream& stream) : handle(handle_of<cudaStream_t>(stream)) {
    if (!handle) handle = Default::get();
  }

  template <class Default = default_stream>
  stream_ref(decltype(nullptr)) : handle(Default::get()) {}  // also takes a literal 0

  cudaStream_t handle;
};

}  // namespace detail
CUGUARD_DETAIL_END
