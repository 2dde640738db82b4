#pragma once

#include "../detail/base/integer.hpp"

#if CUGUARD_DETAIL_HAS_KERNELS

CUGUARD_DETAIL_BEGIN

namespace detail {

// A thread's first index along each axis of the grid, and the number of threads along that axis.
struct grid_axis {
  __device__ static grid_axis x() noexcept { return of(blockIdx.x, threadIdx.x, gridDim.x, blockDim.x); }
  __device__ static grid_axis y() noexcept { return of(blockIdx.y, threadIdx.y, gridDim.y, blockDim.y); }
  __device__ static grid_axis z() noexcept { return of(blockIdx.z, threadIdx.z, gridDim.z, blockDim.z); }

  __device__ static grid_axis of(std::size_t block, std::size_t thread, std::size_t blocks,
                                 std::size_t threads) noexcept {
    return {block * threads + thread, blocks * threads};
  }

  // Moves `index` on to the thread's next one. If that is not below `count`, it starts again and returns true.
  __device__ bool step_wraps(std::size_t& index, std::size_t count) const noexcept {
    index += stride;
    if (index < count) return false;
    index = first;
    return true;
  }

  std::size_t first;
  std::size_t stride;
};

struct grid_point2d {
  std::size_t x, y;
};
struct grid_point3d {
  std::size_t x, y, z;
};

}  // namespace detail

/// A grid-stride loop: the range of this thread's share of the indices below one, two or three counts, which are for
/// the x, y and z axes, as in over() and dim3. Whatever the size of the grid, each index or point goes to exactly one
/// thread along those axes. Any further axis is ignored, so threads that differ only in that get the same share.
///
///   for (auto i : cuguard::grid_stride(values.size())) values[i] *= 2;
///   for (auto [x, y] : cuguard::grid_stride(image.columns(), image.rows())) image(y, x) = 0;
///
/// A count may have any integer type. A negative one gives an empty range. `Axes` is deduced.
template <int Axes = 1>
class grid_stride {
  static_assert(Axes >= 1 && Axes <= 3, "a grid has one, two or three axes");

  struct sentinel {};

  struct iterator {
    __device__ auto operator*() const noexcept {
      if constexpr (Axes == 1)
        return at.x;
      else if constexpr (Axes == 2)
        return detail::grid_point2d{at.x, at.y};
      else
        return at;
    }

    // The last axis never wraps: passing its count ends the loop.
    __device__ iterator& operator++() noexcept {
      using axis = detail::grid_axis;
      if constexpr (Axes == 1) {
        at.x += axis::x().stride;
      } else if constexpr (Axes == 2) {
        if (axis::x().step_wraps(at.x, counts.x)) at.y += axis::y().stride;
      } else {
        if (axis::x().step_wraps(at.x, counts.x) && axis::y().step_wraps(at.y, counts.y)) at.z += axis::z().stride;
      }
      return *this;
    }

    // Every axis is tested with `<`, so that the compiler can drop the guards of a view whose extents are the counts.
    __device__ bool operator!=(sentinel) const noexcept {
      return at.x < counts.x && (Axes < 2 || at.y < counts.y) && (Axes < 3 || at.z < counts.z);
    }

    detail::grid_point3d at;
    detail::grid_point3d counts;
  };

 public:
  __device__ explicit grid_stride(detail::integer count) noexcept : counts_{at_least_0(count), 1, 1} {
    static_assert(Axes == 1, "grid_stride takes one count for each axis");
  }
  __device__ grid_stride(detail::integer x, detail::integer y) noexcept : counts_{at_least_0(x), at_least_0(y), 1} {
    static_assert(Axes == 2, "grid_stride takes one count for each axis");
  }
  __device__ grid_stride(detail::integer x, detail::integer y, detail::integer z) noexcept
      : counts_{at_least_0(x), at_least_0(y), at_least_0(z)} {
    static_assert(Axes == 3, "grid_stride takes one count for each axis");
  }

  /// Iterators for a range-for loop. They yield a std::size_t, or a point whose members x, y and z have that type.
  __device__ iterator begin() const noexcept {
    using axis = detail::grid_axis;
    return {{axis::x().first, axis::y().first, axis::z().first}, counts_};
  }
  __device__ sentinel end() const noexcept { return {}; }

 private:
  __device__ static std::size_t at_least_0(detail::integer count) noexcept {
    return count.negative() ? 0 : static_cast<std::size_t>(count.bits);
  }

  detail::grid_point3d counts_;
};

grid_stride(detail::integer) -> grid_stride<1>;
grid_stride(detail::integer, detail::integer) -> grid_stride<2>;
grid_stride(detail::integer, detail::integer, detail::integer) -> grid_stride<3>;

CUGUARD_DETAIL_END

#endif
