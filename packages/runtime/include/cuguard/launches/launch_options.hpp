// The parts of a launch's configuration that most launches do without.
#pragma once

#include "dimensions.hpp"

CUGUARD_DETAIL_BEGIN

/// Groups the blocks into clusters of this shape, which must divide the grid. over() rounds its grid up to suit.
class cluster {
 public:
  explicit constexpr cluster(detail::integer x, detail::integer y = 1, detail::integer z = 1) noexcept
      : extents_{{x, y, z}} {}

  template <class Shape, detail::if_dim3<Shape> = 0>
  explicit constexpr cluster(const Shape& shape) noexcept : cluster(shape.x, shape.y, shape.z) {}

 private:
  friend class launch_config;
  detail::extents extents_;
};

/// Has all the blocks run at once, so that they can wait for each other.
struct cooperative {};

/// Raises the kernel's limit on shared memory, on the current device, if the launch needs that.
struct shared_opt_in {};

CUGUARD_DETAIL_END
