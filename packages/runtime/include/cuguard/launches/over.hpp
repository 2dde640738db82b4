#pragma once

#include "../base/source_location.hpp"
#include "../detail/launches/extents.hpp"

CUGUARD_DETAIL_BEGIN

/// Takes the place of a grid, and asks for enough blocks to give that many threads along x, y and z. The last block of
/// each axis may have spare threads, so the kernel must still test its indices, or loop with grid_stride.
///
///   cuguard::launch(blur, {cuguard::over(image.columns(), image.rows())}, image);
///
/// Unless the configuration has a block, blocks are 256, 32x8 or 32x4x2 threads, for one, two or three counts. A block
/// must be 1 along each axis that has no count. A negative count makes the launch throw. Otherwise, a count of 0
/// launches nothing.
class over {
 public:
  explicit constexpr over(detail::integer count, source_location where = source_location::current()) noexcept
      : counts_{{count, 1, 1}}, axes_(1), block_axes_(1), where_(where) {}

  explicit constexpr over(detail::integer x, detail::integer y,
                          source_location where = source_location::current()) noexcept
      : counts_{{x, y, 1}}, axes_(2), block_axes_(2), where_(where) {}

  explicit constexpr over(detail::integer x, detail::integer y, detail::integer z,
                          source_location where = source_location::current()) noexcept
      : counts_{{x, y, z}}, axes_(3), block_axes_(3), where_(where) {}

  /// A dim3 has three counts, so it allows any block. It does not say which axes the kernel tests, so the default block
  /// leaves out the last axes if their counts are 1: dim3(columns, rows) gets 32x8 threads.
  template <class Shape, detail::if_dim3<Shape> = 0>
  explicit constexpr over(const Shape& shape, source_location where = source_location::current()) noexcept
      : over(shape.x, shape.y, shape.z, where) {
    if (shape.z == 1) block_axes_ = shape.y == 1 ? 1 : 2;
  }

 private:
  friend class launch_config;

  // Each default has 256 threads, and at least a warp along x, so that a warp's accesses to a row are adjacent.
  constexpr detail::extents default_block() const noexcept {
    if (block_axes_ == 1) return {{256, 1, 1}};
    if (block_axes_ == 2) return {{32, 8, 1}};
    return {{32, 4, 2}};
  }

  detail::extents counts_;
  int axes_;
  int block_axes_;  // how many axes the default block extends along
  source_location where_;
};

CUGUARD_DETAIL_END
