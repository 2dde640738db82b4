// What the sizes in a launch's configuration share. Each stores its numbers as they were passed, and the launch
// validates them.
#pragma once

#include <type_traits>

#include "../base/integer.hpp"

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

CUGUARD_DETAIL_END
