// The typed parts of a launch's configuration. They keep what the caller passed; launch() judges it.
#pragma once

#include <type_traits>

#include "../base/source_location.hpp"
#include "../detail/base/integer.hpp"

CUGUARD_DETAIL_BEGIN

class launch_config;

namespace detail {

struct extents {
  integer axis[3];
};

// Exactly dim3. An integer or a float converts to one silently, and would be narrowed on the way.
template <class Shape>
using if_dim3 = std::enable_if_t<std::is_same_v<Shape, dim3>, int>;

}  // namespace detail

/// How many blocks to launch. Reports of the launch name the line on which this was made.
class grid {
 public:
  explicit constexpr grid(detail::integer x, detail::integer y = 1, detail::integer z = 1,
                          source_location where = source_location::current()) noexcept
      : extents_{{x, y, z}}, where_(where) {}

  template <class Shape, detail::if_dim3<Shape> = 0>
  explicit constexpr grid(const Shape& shape, source_location where = source_location::current()) noexcept
      : grid(shape.x, shape.y, shape.z, where) {}

 private:
  friend class launch_config;
  detail::extents extents_;
  source_location where_;
};

/// How many threads each block has.
class block {
 public:
  explicit constexpr block(detail::integer x, detail::integer y = 1, detail::integer z = 1) noexcept
      : extents_{{x, y, z}} {}

  template <class Shape, detail::if_dim3<Shape> = 0>
  explicit constexpr block(const Shape& shape) noexcept : block(shape.x, shape.y, shape.z) {}

 private:
  friend class launch_config;
  detail::extents extents_;
};

/// In place of a grid: enough blocks for `count` threads along x. Blocks have 256 threads unless a block is given.
/// The block must be one-dimensional. A count of 0 launches nothing.
class over {
 public:
  explicit constexpr over(detail::integer count, source_location where = source_location::current()) noexcept
      : count_(count), where_(where) {}

 private:
  friend class launch_config;
  detail::integer count_;
  source_location where_;
};

/// Dynamic shared memory for each block.
class shared_bytes {
 public:
  explicit constexpr shared_bytes(detail::integer bytes) noexcept : bytes_(bytes) {}

 private:
  friend class launch_config;
  detail::integer bytes_;
};

CUGUARD_DETAIL_END
