// The sizes in a launch's configuration. Each stores its numbers as they were passed, and launch() validates them.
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

// Accepts only a real dim3. A plain dim3 parameter would also take an integer or a float, and narrow it silently.
template <class Shape>
using if_dim3 = std::enable_if_t<std::is_same_v<Shape, dim3>, int>;

}  // namespace detail

/// How many blocks to launch along each axis, given as integers of any type or as a dim3. The launch throws if a value
/// is negative or too large. Reports about the launch give the line on which the grid was constructed.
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

/// How many threads each block has along each axis, given as integers of any type or as a dim3. The launch throws if a
/// value is negative or too large.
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

/// Takes the place of a grid, and asks for enough blocks to give `count` threads along x. The last block may have spare
/// threads, so the kernel must still test its index. Blocks have 256 threads unless the configuration has a block,
/// which must be one-dimensional. A count of 0 launches nothing, and a negative one makes the launch throw.
class over {
 public:
  explicit constexpr over(detail::integer count, source_location where = source_location::current()) noexcept
      : count_(count), where_(where) {}

 private:
  friend class launch_config;
  detail::integer count_;
  source_location where_;
};

/// How many bytes of dynamic shared memory each block gets. For more than 48 KiB, add shared_opt_in.
class shared_bytes {
 public:
  explicit constexpr shared_bytes(detail::integer bytes) noexcept : bytes_(bytes) {}

 private:
  friend class launch_config;
  detail::integer bytes_;
};

CUGUARD_DETAIL_END
