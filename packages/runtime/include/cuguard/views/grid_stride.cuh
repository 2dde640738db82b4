#pragma once

#include "../detail/base/integer.hpp"

#if CUGUARD_DETAIL_HAS_KERNELS

CUGUARD_DETAIL_BEGIN

/// A grid-stride loop: the range of this thread's share of the indices below `count`. Whatever the size of the grid,
/// each index goes to exactly one thread along x. The y and z axes are ignored, so threads that differ only in those
/// get the same indices.
///
///   for (auto i : cuguard::grid_stride(values.size())) values[i] *= 2;
class grid_stride {
  struct sentinel {
    std::size_t count;
  };

  struct iterator {
    __device__ std::size_t operator*() const noexcept { return index; }
    __device__ iterator& operator++() noexcept {
      index += std::size_t{gridDim.x} * blockDim.x;
      return *this;
    }
    // The test is `<`, so that the compiler can drop the bounds check of a view whose size is `count`.
    __device__ bool operator!=(sentinel last) const noexcept { return index < last.count; }

    std::size_t index;
  };

 public:
  /// `count` may have any integer type. A negative count gives an empty range.
  __device__ explicit grid_stride(detail::integer count) noexcept
      : count_(count.negative() ? 0 : static_cast<std::size_t>(count.bits)) {}

  /// Iterators for a range-for loop. They yield each index as a std::size_t.
  __device__ iterator begin() const noexcept { return {std::size_t{blockIdx.x} * blockDim.x + threadIdx.x}; }
  __device__ sentinel end() const noexcept { return {count_}; }

 private:
  std::size_t count_;
};

CUGUARD_DETAIL_END

#endif
