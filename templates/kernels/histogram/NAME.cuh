// Counts how many values fall in each bin, first in each block's shared memory.
#pragma once

#include <cuguard/cuguard.cuh>
#include <type_traits>

constexpr unsigned NAME_threads = 256;
constexpr std::size_t NAME_most_blocks = 1024;
constexpr std::size_t NAME_most_shared_bins = 48 * 1024 / sizeof(unsigned);

// `count` bins of equal width, from `low` up to but not including `high`. For integers, the width is rounded up. A
// value outside is not clamped: it gets bin -1 or `count`, and is reported as a bad index.
template <class T>
class NAME_even_bins {
 public:
  NAME_even_bins(T low, T high, unsigned count) : low_(low), high_(high), count_(count) {
    cuguard::require(low < high && count > 0, "{} to {} cannot have {} bins", low, high, count);
    const number range = number(high) - number(low);
    step_ = std::is_integral_v<T> ? (range - 1) / number(count) + 1 : number(count) / range;
  }

  __host__ __device__ long long operator()(T value) const {
    if (!(value >= low_ && value < high_)) return value >= high_ ? static_cast<long long>(count_) : -1;
    const number offset = number(value) - number(low_);
    const auto bin = static_cast<unsigned>(std::is_integral_v<T> ? offset / step_ : offset * step_);
    return bin < count_ ? bin : count_ - 1;  // rounding can carry a real just below `high` too far
  }

 private:
  using number =
      std::conditional_t<std::is_integral_v<T>, unsigned long long, std::conditional_t<sizeof(T) <= 4, float, double>>;
  T low_, high_;
  unsigned count_;
  number step_;  // a bin's width for integers, and its inverse for reals
};

template <class T, class BinOf>
__global__ void NAME_kernel(cuguard::span<const T> values, cuguard::span<unsigned long long> counts, BinOf bin_of) {
  const auto own = cuguard::dynamic_shared<unsigned>();
  for (std::size_t bin = threadIdx.x; bin < own.size(); bin += blockDim.x) own[bin] = 0;
  __syncthreads();
  for (const std::size_t i : cuguard::grid_stride(values.size())) cuguard::atomic_add(own[bin_of(values[i])], 1);
  __syncthreads();
  for (std::size_t bin = threadIdx.x; bin < own.size(); bin += blockDim.x) {
    if (own[bin] != 0) cuguard::atomic_add(counts[bin], own[bin]);
  }
}

// For more bins than shared memory holds.
template <class T, class BinOf>
__global__ void NAME_direct_kernel(cuguard::span<const T> values, cuguard::span<unsigned long long> counts,
                                   BinOf bin_of) {
  for (const std::size_t i : cuguard::grid_stride(values.size())) cuguard::atomic_add(counts[bin_of(values[i])], 1);
}

// Queues counts[b] = the number of values for which bin_of gives b. That may be a NAME_even_bins.
template <class T, class BinOf>
void NAME(cuguard::span<const T> values, cuguard::span<unsigned long long> counts, cudaStream_t stream, BinOf bin_of) {
  if (!counts.empty()) CUGUARD_CHECK(cudaMemsetAsync(counts.data(), 0, counts.size_bytes(), stream));
  const std::size_t wanted = values.size() / (16 * NAME_threads) + 1;
  const bool fits = counts.size() <= NAME_most_shared_bins;
  cuguard::launch(fits ? NAME_kernel<T, BinOf> : NAME_direct_kernel<T, BinOf>,
                  {cuguard::grid(wanted < NAME_most_blocks ? wanted : NAME_most_blocks), cuguard::block(NAME_threads),
                   cuguard::shared_bytes(fits ? counts.size() * sizeof(unsigned) : 0), stream},
                  values, counts, bin_of);
}
