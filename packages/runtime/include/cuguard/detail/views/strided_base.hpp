// The fields of a strided view, and those of its members that take one argument for each axis.
#pragma once

#include "../../views/span.hpp"
#include "strided_shape.hpp"

CUGUARD_DETAIL_BEGIN

template <class T, std::size_t Rank, guard_mode Mode = CUGUARD_DETAIL_DEFAULT_MODE>
class strided;

namespace detail {

template <class T, std::size_t Rank, guard_mode Mode>
constexpr bool is_view<strided<T, Rank, Mode>> = true;

template <class T, guard_mode Mode, class Axes>
class strided_base;

template <class T, guard_mode Mode, std::size_t... Axes>
class strided_base<T, Mode, std::index_sequence<Axes...>> {
 public:
  /// The element at one index for each axis. An index outside its own axis fails the guard.
  CUGUARD_DETAIL_GUARDED T& operator()(typename for_axis<located_index, Axes>::type... indices) const {
    const bool in_range = (guard_index<Mode>(token_, numbered_axis(Axes), indices, shape_.extents[Axes]) && ...);
    return element_or_dummy<Mode>(in_range, moved((offset(Axes, indices.value) + ...)), 0);
  }

  /// Whether every index is in range. The compiler drops the guards on indices that have passed this test.
  CUGUARD_DETAIL_INLINE bool contains(typename for_axis<integer, Axes>::type... indices) const noexcept {
    return ((indices.bits < shape_.extents[Axes]) && ...);
  }

  /// The product of the extents, and whether that is 0. An element counts once for each way to index it.
  CUGUARD_DETAIL_INLINE std::size_t size() const noexcept { return (shape_.extents[Axes] * ...); }
  CUGUARD_DETAIL_INLINE bool empty() const noexcept { return ((shape_.extents[Axes] == 0) || ...); }

 protected:
  // Offsets are unsigned, so that one from a bad index wraps around and is not undefined.
  CUGUARD_DETAIL_INLINE std::size_t offset(std::size_t along, integer index) const noexcept {
    return index.bits * static_cast<std::size_t>(shape_.strides[along]);
  }

  CUGUARD_DETAIL_INLINE T* moved(std::size_t by) const noexcept { return data_ + static_cast<std::ptrdiff_t>(by); }

  T* data_ = nullptr;
  strided_shape<sizeof...(Axes)> shape_;
  guard_token token_ = 0;
};

}  // namespace detail
CUGUARD_DETAIL_END
