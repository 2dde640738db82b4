#pragma once

#include "../base/source_location.hpp"
#include "../detail/launches/extents.hpp"

CUGUARD_DETAIL_BEGIN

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

CUGUARD_DETAIL_END
