#pragma once

#include "../detail/launches/extents.hpp"

CUGUARD_DETAIL_BEGIN

/// Groups the blocks into thread block clusters of this shape, given as integers or as a dim3. The launch throws if the
/// shape does not divide the grid. over() rounds its grid up to a whole number of clusters.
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

CUGUARD_DETAIL_END
