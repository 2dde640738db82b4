// What device_buffer and pinned_buffer have in common.
#pragma once

#include <cstddef>
#include <string>  // std::data and std::size, for much less than <iterator> costs
#include <type_traits>
#include <utility>

#include "../../views/span.hpp"
#include "../reporting/host_violation.hpp"
#include "allocation.hpp"
#include "copies.hpp"
#include "owner.hpp"
#include "stream_ref.hpp"

CUGUARD_DETAIL_BEGIN
namespace detail {

// Whether `Range` is a view with a pitch, such as a span2d.
template <class Range, class = void>
constexpr bool has_pitch = false;
template <class Range>
constexpr bool has_pitch<Range, decltype(void(std::declval<Range&>().pitch_bytes()))> = true;

// Checks that two ranges have the same element type and size, and returns their addresses and that size in bytes.
template <class To, class From>
CUGUARD_DETAIL_MAY_FAIL copy_sides sides_of_copy(To& to, const From& from, source_location where) {
  using destination = decltype(detail::raw_pointer(std::data(to)));
  using source = decltype(detail::raw_pointer(std::data(from)));
  static_assert(!has_pitch<To> && !has_pitch<From>,
                "a copy takes contiguous elements, which a view with a pitch may not be");
  using element = std::remove_pointer_t<destination>;
  static_assert(!std::is_const_v<element>, "the destination of a copy is const");
  static_assert(std::is_same_v<source, element*> || std::is_same_v<source, const element*>,
                "the two sides of a copy must have the same element type");
  const std::size_t count = std::size(from);
  if (std::size(to) != count) raise_failure(size_mismatch_failure(std::size(to), count, where));
  return {detail::raw_pointer(std::data(to)), detail::raw_pointer(std::data(from)), count * sizeof(element)};
}

// The base of device_buffer and pinned_buffer. `Memory` is a Resource, as `owner` takes it, with an added `allocate`.
template <class T, class Memory>
class buffer : any_buffer {
  static_assert(std::is_trivially_destructible_v<T> && !std::is_const_v<T>,
                "a buffer copies bytes and runs no constructor or destructor, so its elements must be plain data");

 public:
  using value_type = T;

  /// An empty buffer. Makes no CUDA call.
  buffer() noexcept = default;

  /// Allocates `count` uninitialised elements. A count of 0 makes no CUDA call. Throws if `count` is negative or
  /// impossibly large, or if the allocation fails.
  CUGUARD_DETAIL_MAY_FAIL explicit buffer(integer count, source_location where = source_location::current()) {
    allocation memory{};
    raise_if_failed(Memory::allocate(memory, count, sizeof(T), where));
    size_ = static_cast<std::size_t>(count.bits);
    if (size_ != 0) owner_ = {memory, where};
  }

  /// Moving leaves `other` empty, and assignment frees the memory that this buffer had. Views of the moved elements
  /// stay valid.
  buffer(buffer&& other) noexcept : owner_(std::move(other.owner_)), size_(std::exchange(other.size_, 0)) {}

  buffer& operator=(buffer&& other) noexcept {
    owner_ = std::move(other.owner_);
    size_ = std::exchange(other.size_, 0);
    return *this;
  }

  /// A plain pointer to the elements, or null if the buffer is empty. Access through it is not checked.
  T* data() noexcept { return static_cast<T*>(owner_.get().data); }
  const T* data() const noexcept { return static_cast<const T*>(owner_.get().data); }

  /// The buffer's length in elements and in bytes, and whether that is 0.
  std::size_t size() const noexcept { return size_; }
  std::size_t size_bytes() const noexcept { return size_ * sizeof(T); }
  bool empty() const noexcept { return size_ == 0; }

  /// A guarded view of every element. It cannot be taken from a temporary buffer, which it would outlive.
  template <guard_mode Mode = CUGUARD_DETAIL_DEFAULT_MODE>
  span<T, Mode> view() & noexcept {
    return view_access::make<span<T, Mode>>(data(), size_, view_token(owner_.get().token));
  }
  template <guard_mode Mode = CUGUARD_DETAIL_DEFAULT_MODE>
  span<const T, Mode> view() const& noexcept {
    return view_access::make<span<const T, Mode>>(data(), size_, view_token(owner_.get().token));
  }
  template <guard_mode Mode = CUGUARD_DETAIL_DEFAULT_MODE>
  void view() const&& = delete;

  /// A buffer that is not a temporary converts to a span of any mode. Template deduction ignores conversions, so pass
  /// view() where the element type must be deduced.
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

  /// Copies `source` into this buffer on the default stream, and waits. `source` is an array or any contiguous range of
  /// T, on the host or the device. The copy first waits for cuguard's launches and queued copies that may use either
  /// side, on any stream. Throws if the sizes differ, if the copy fails, or for any reason that synchronize does.
  template <class Range, class Default = default_stream, class = policy>
  void copy_from(const Range& source, source_location where = source_location::current()) {
    raise_if_failed(copy_and_wait(sides_of_copy(*this, source, where), owner_.get().context, Default::get(), where));
  }

  /// Copies this buffer into `destination`. It waits and throws as copy_from does.
  template <class Range, class Default = default_stream, class = policy>
  void copy_to(Range&& destination, source_location where = source_location::current()) const {
    raise_if_failed(
        copy_and_wait(sides_of_copy(destination, *this, where), owner_.get().context, Default::get(), where));
  }

  /// Queues a copy of `source` into this buffer on `stream`. Both must stay alive until the copy has run. Throws if the
  /// sizes differ, or if CUDA refuses the copy.
  template <class Range, class = policy>
  void copy_from_async(const Range& source, stream_ref stream, source_location where = source_location::current()) {
    raise_if_failed(copy_without_waiting(sides_of_copy(*this, source, where), stream.handle, where));
  }

  /// Queues a copy of this buffer into `destination` on `stream`. The rules are those of copy_from_async.
  template <class Range, class = policy>
  void copy_to_async(Range&& destination, stream_ref stream, source_location where = source_location::current()) const {
    raise_if_failed(copy_without_waiting(sides_of_copy(destination, *this, where), stream.handle, where));
  }

 private:
  owner<Memory> owner_;
  std::size_t size_ = 0;
};

}  // namespace detail
CUGUARD_DETAIL_END
