// What every kind of buffer has in common.
#pragma once

#include <cstddef>
#include <string>  // std::data and std::size, for much less than <iterator> costs
#include <type_traits>
#include <utility>

#include "../../views/span.hpp"
#include "../reporting/host_violation.hpp"
#include "allocation.hpp"
#include "copies.hpp"
#include "shared_stream.hpp"
#include "stream_ref.hpp"
#include "waits.hpp"

CUGUARD_DETAIL_BEGIN
namespace detail {

// Whether `Range` is a view with a pitch, such as a span2d.
template <class Range, class = void>
constexpr bool has_pitch = false;
template <class Range>
constexpr bool has_pitch<Range, decltype(void(std::declval<Range&>().pitch_bytes()))> = true;

// The name of one side of a copy, which is empty unless that is a buffer with a name.
template <class Range>
const char* name_of([[maybe_unused]] const Range& range) noexcept {
  if constexpr (std::is_base_of_v<any_buffer, Range>) {
    return range.name();
  } else {
    return "";
  }
}

// Whether a container has a stream of its own, on which it is allocated and filled, as a cuda::buffer has.
template <class Range, class = void>
constexpr bool has_stream = false;
template <class Range>
constexpr bool has_stream<Range, std::enable_if_t<is_stream<decltype(std::declval<const Range&>().stream())>>> = true;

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
  const copy_sides sides{detail::raw_pointer(std::data(to)), detail::raw_pointer(std::data(from)),
                         count * sizeof(element), detail::name_of(to), detail::name_of(from)};
  if (std::size(to) != count) raise_failure(size_mismatch_failure(sides, std::size(to), count, where));
  return sides;
}

// The base of device_buffer, pinned_buffer and managed_buffer.
template <class T>
class buffer : any_buffer {
  static_assert(std::is_trivially_destructible_v<T> && !std::is_const_v<T>,
                "a buffer copies bytes and runs no constructor or destructor, so its elements must be plain data");

 public:
  using value_type = T;

  /// Moving leaves `other` empty, and assignment frees the memory that this buffer had. Views of the moved elements
  /// stay valid.
  buffer(buffer&& other) noexcept : memory_(std::exchange(other.memory_, {})), stream_(std::move(other.stream_)) {}

  buffer& operator=(buffer&& other) noexcept {
    buffer taken(std::move(other));
    std::swap(memory_, taken.memory_);
    std::swap(stream_, taken.stream_);
    return *this;
  }

  /// Frees the memory. It never throws: a failure is logged.
  CUGUARD_DETAIL_LOCAL ~buffer() {
    if (memory_.data) release_buffer(memory_);
  }

  /// A plain pointer to the elements, or null if the buffer is empty. Access through it is not checked.
  T* data() noexcept { return static_cast<T*>(memory_.data); }
  const T* data() const noexcept { return static_cast<const T*>(memory_.data); }

  /// The buffer's length in elements and in bytes, and whether that is 0.
  std::size_t size() const noexcept { return memory_.bytes / sizeof(T); }
  std::size_t size_bytes() const noexcept { return memory_.bytes; }
  bool empty() const noexcept { return memory_.bytes == 0; }

  /// The name as reports show it, or an empty string. One of more than 63 bytes is cut short, and ends with three dots.
  const char* name() const noexcept { return memory_.name; }

  /// A guarded view of every element. It cannot be taken from a temporary buffer, which it would outlive.
  template <guard_mode Mode = CUGUARD_DETAIL_DEFAULT_MODE>
  span<T, Mode> view() & noexcept {
    return view_access::make<span<T, Mode>>(data(), size(), token());
  }
  template <guard_mode Mode = CUGUARD_DETAIL_DEFAULT_MODE>
  span<const T, Mode> view() const& noexcept {
    return view_access::make<span<const T, Mode>>(data(), size(), token());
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
  /// side, on any stream, and for the stream of a cuda::buffer. Throws if the sizes differ, if the copy fails, or for
  /// any reason that synchronize does.
  template <class Range, class Default = default_stream, class = policy>
  void copy_from(const Range& source, source_location where = source_location::current()) {
    copy_with<Default>(source, sides_of_copy(*this, source, where), where);
  }

  /// Copies this buffer into `destination`. It waits and throws as copy_from does.
  template <class Range, class Default = default_stream, class = policy>
  void copy_to(Range&& destination, source_location where = source_location::current()) const {
    copy_with<Default>(destination, sides_of_copy(destination, *this, where), where);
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

 protected:
  buffer() noexcept = default;

  // `stream` holds the stream in `source`, if that is a cuguard::stream. A count of 0 makes no CUDA call.
  CUGUARD_DETAIL_MAY_FAIL buffer(memory_source source, shared_stream stream, integer count, buffer_name name,
                                 source_location where)
      : stream_(std::move(stream)) {
    memory_.source = source;
    memory_.created = where;
    raise_if_failed(allocate_buffer(memory_, count, sizeof(T), name));
  }

 private:
  CUGUARD_DETAIL_LOCAL guard_token token() const noexcept {
    return memory_.name[0] ? named_view_token(memory_) : view_token(memory_.token);
  }

  // Makes a waiting copy, of which `other` is the side that is not this buffer.
  template <class Default, class Range, class = policy>
  void copy_with([[maybe_unused]] const Range& other, const copy_sides& sides, source_location where) const {
    if constexpr (has_stream<Range>) {
      if (sides.bytes != 0) raise_if_failed(wait_for_stream(stream_ref(other.stream()).handle, where));
    }
    raise_if_failed(copy_and_wait(sides, memory_.context, Default::get(), where));
  }

  allocation memory_{};
  shared_stream stream_;
};

}  // namespace detail
CUGUARD_DETAIL_END
