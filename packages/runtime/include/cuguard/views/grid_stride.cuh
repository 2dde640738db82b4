#pragma once

#include "../detail/base/integer.hpp"

#if CUGUARD_DETAIL_HAS_KERNELS

CUGUARD_DETAIL_BEGIN

/// This thread's share of the indices below `count`, for a range-for loop. Along the grid's x axis, whatever its size,
/// each index goes to exactly one thread. Indices are 64-bit, and a negative count has none.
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
    // Written as a bound, so that the compiler can drop the check of a view of the same size.
    __device__ bool operator!=(sentinel last) const noexcept { return index < last.count; }

    std::size_t index;
  };

 public:
  __device__ explicit grid_stride(detail::integer count) noexcept
      : count_(count.negative() ? 0 : static_cast<std::size_t>(count.bits)) {}

  __device__ iterator begin() const noexcept { return {std::size_t{blockIdx.x} * blockDim.x + threadIdx.x}; }
  __device__ sentinel end() const noexcept { return {count_}; }

 private:
  std::size_t count_;
};

CUGUARD_DETAIL_END

#endif
