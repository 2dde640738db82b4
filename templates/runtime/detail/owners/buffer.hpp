// What device_buffer and pinned_buffer have in common.
#pragma once

#include <cstddef>
#include <string>  // std::data and std::size, for much less than <iterator> costs
#include <type_traits>
#include <utility>

#include "../checks/check.hpp"
#include "../views/span.hpp"
#include "copies.hpp"
#include "fence.hpp"
#include "owner.hpp"
#include "stream_ref.hpp"

CUGUARD_DETAIL_BEGIN
namespace detail {

CUGUARD_DETAIL_RAISE void raise_bad_count(integer count, std::size_t element_bytes, source_location where) {
  report out(error_kind::bad_argument, look_up(cudaErrorInvalidValue), where);
  out.line("a buffer cannot have %s%llu elements of %zu bytes", count.sign(), count.magnitude(), element_bytes);
  out.fact("size", "%s%llu", count.sign(), count.magnitude());
  raise_refusal(out);
}

CUGUARD_DETAIL_RAISE void raise_failed_allocation(cudaError_t code, const char* function, std::size_t bytes,
                                                  bool is_on_host, source_location where) {
  report out(error_kind::failed_call, library<cudaError_t>::take(code), where);
  out.bytes_asked = bytes;
  out.asked_for_host_memory = is_on_host;
  describe_failed_call<cudaError_t>(out, text().add("%s of %zu bytes", function, bytes).c_str());
  out.raise();
}

CUGUARD_DETAIL_RAISE void raise_size_mismatch(std::size_t to, std::size_t from, source_location where) {
  report out(error_kind::bad_argument, look_up(cudaErrorInvalidValue), where);
  out.line("the two sides of a copy differ in size");
  out.line("source %zu elements, destination %zu", from, to);
  out.fact("source_size", "%zu", from);
  out.fact("destination_size", "%zu", to);
  raise_refusal(out);
}

template <class Range, class = void>
constexpr bool has_rows = false;
template <class Range>
constexpr bool has_rows<Range, decltype(void(std::declval<Range&>().pitch_bytes()))> = true;

template <class To, class From>
CUGUARD_DETAIL_MAY_FAIL copy_sides sides_of_copy(To& to, const From& from, source_location where) {
  using destination = decltype(detail::raw_pointer(std::data(to)));
  using source = decltype(detail::raw_pointer(std::data(from)));
  static_assert(!has_rows<To> && !has_rows<From>,
                "a copy takes contiguous elements, which a view with a pitch may not be");
  using element = std::remove_pointer_t<destination>;
  static_assert(!std::is_const_v<element>, "the destination of a copy is const");
  static_assert(std::is_same_v<source, element*> || std::is_same_v<source, const element*>,
                "the two sides of a copy must have the same element type");
  const std::size_t count = std::size(from);
  if (std::size(to) != count) raise_size_mismatch(std::size(to), count, where);
  return {detail::raw_pointer(std::data(to)), detail::raw_pointer(std::data(from)), count * sizeof(element)};
}

// `Memory` is an owner's Resource that can also allocate.
template <class T, class Memory>
class buffer : any_buffer {
  static_assert(std::is_trivially_destructible_v<T> && !std::is_const_v<T>,
                "a buffer copies bytes and runs no constructor or destructor, so its elements must be plain data");

 public:
  using value_type = T;

  /// An empty buffer. Makes no CUDA call.
  buffer() noexcept = default;

  /// Allocates `count` elements, and leaves them uninitialised.
  CUGUARD_DETAIL_MAY_FAIL explicit buffer(integer count, source_location where = source_location::current()) {
    if (count.negative() || count.bits > static_cast<std::size_t>(-1) / 2 / sizeof(T)) {
      raise_bad_count(count, sizeof(T), where);
    }
    size_ = static_cast<std::size_t>(count.bits);
    if (size_ == 0) return;
    allocation memory{};
    memory.bytes = size_bytes();
    const fence_mode fence = read_fence_mode(Memory::is_on_host);
    const bool is_fenced = fence != cuguard_detail_fence_off;
    const auto allocate = [&] { return is_fenced ? Memory::allocate_fenced(memory, fence) : Memory::allocate(memory); };
    catch_up_on_releases();
    cudaError_t code = allocate();
    if (code == cudaErrorMemoryAllocation && run_deferred_releases()) {
      settle(code);
      code = allocate();
    }
    if (code != cudaSuccess)
      raise_failed_allocation(code, is_fenced ? Memory::fenced_call : Memory::allocate_call, size_bytes(),
                              Memory::is_on_host, where);
    const context_info context = current_context();
    memory.context = context;
    owner_ = {memory, where};
    token_ = context.token;
  }

  buffer(buffer&& other) noexcept
      : owner_(std::move(other.owner_)), size_(std::exchange(other.size_, 0)), token_(other.token_) {}

  buffer& operator=(buffer&& other) noexcept {
    owner_ = std::move(other.owner_);
    size_ = std::exchange(other.size_, 0);
    token_ = other.token_;
    return *this;
  }

  T* data() noexcept { return static_cast<T*>(owner_.get().data); }
  const T* data() const noexcept { return static_cast<const T*>(owner_.get().data); }
  std::size_t size() const noexcept { return size_; }
  std::size_t size_bytes() const noexcept { return size_ * sizeof(T); }
  bool empty() const noexcept { return size_ == 0; }

  /// A guarded view of every element. A buffer also converts to one by itself, unless it is a temporary.
  template <guard_mode Mode = CUGUARD_DETAIL_DEFAULT_MODE>
  span<T, Mode> view() & noexcept {
    return view_access::make<span<T, Mode>>(data(), size_, view_token(token_));
  }
  template <guard_mode Mode = CUGUARD_DETAIL_DEFAULT_MODE>
  span<const T, Mode> view() const& noexcept {
    return view_access::make<span<const T, Mode>>(data(), size_, view_token(token_));
  }
  template <guard_mode Mode = CUGUARD_DETAIL_DEFAULT_MODE>
  void view() const&& = delete;

  template <guard_mode Mode>
  operator span<T, Mode>() & noexcept {
    return view<Mode>();
  }
  template <guard_mode Mode>
  operator span<const T, Mode>() const& noexcept {
    return view<Mode>();
  }
  template <guard_mode Mode>
  operator span<const T, Mode>() const&& = delete;

  /// Copies after the launches and queued copies that may use either side, on any stream, and waits. The other side is
  /// any contiguous range of as many T, on host or device.
  template <class Range, class Default = default_stream, class = policy>
  void copy_from(const Range& source, source_location where = source_location::current()) {
    copy_and_wait(sides_of_copy(*this, source, where), owner_.get().context, Default::get(), where);
  }

  template <class Range, class Default = default_stream, class = policy>
  void copy_to(Range&& destination, source_location where = source_location::current()) const {
    copy_and_wait(sides_of_copy(destination, *this, where), owner_.get().context, Default::get(), where);
  }

  /// Queues the copy on `stream`. Both sides must live until it has run.
  template <class Range, class = policy>
  void copy_from_async(const Range& source, stream_ref stream, source_location where = source_location::current()) {
    copy_without_waiting(sides_of_copy(*this, source, where), stream.handle, where);
  }

  template <class Range, class = policy>
  void copy_to_async(Range&& destination, stream_ref stream, source_location where = source_location::current()) const {
    copy_without_waiting(sides_of_copy(destination, *this, where), stream.handle, where);
  }

 private:
  owner<Memory> owner_;
  std::size_t size_ = 0;
  guard_token token_ = 0;
};

}  // namespace detail
CUGUARD_DETAIL_END
