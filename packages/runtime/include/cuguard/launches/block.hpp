#pragma once

#include "../detail/launches/extents.hpp"

CUGUARD_DETAIL_BEGIN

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

CUGUARD_DETAIL_END
