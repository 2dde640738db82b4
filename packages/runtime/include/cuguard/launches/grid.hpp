#pragma once

#include "../base/source_location.hpp"
#include "../detail/launches/extents.hpp"

CUGUARD_DETAIL_BEGIN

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

CUGUARD_DETAIL_END
