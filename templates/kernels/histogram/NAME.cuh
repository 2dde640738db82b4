// Counts how many values fall in each bin, first in each block's shared memory.
#pragma once

#include <cuguard/cuguard.cuh>

constexpr unsigned NAME_threads = 256;
constexpr std::size_t NAME_most_blocks = 1024;
constexpr std::size_t NAME_most_shared_bins = 48 * 1024 / sizeof(unsigned);

// Bins of equal width. The bin is not clamped, so a value outside them is reported as a bad index.
struct NAME_even_bins {
  float low = 0, bins_per_unit = 1;

  template <class T>
  __host__ __device__ long long operator()(T value) const {
    const float bin = floorf((static_cast<float>(value) - low) * bins_per_unit);
    return bin > -1e18f && bin < 1e18f ? static_cast<long long>(bin) : -1;  // NaN is outside too
  }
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

// Queues counts[b] = the number of values for which bin_of gives b.
template <class T, class BinOf = NAME_even_bins>
void NAME(cuguard::span<const T> values, cuguard::span<unsigned long long> counts, cudaStream_t stream,
          BinOf bin_of = {}) {
  if (!counts.empty()) CUGUARD_CHECK(cudaMemsetAsync(counts.data(), 0, counts.size_bytes(), stream));
  const std::size_t wanted = values.size() / (16 * NAME_threads) + 1;
  const bool fits = counts.size() <= NAME_most_shared_bins;
  cuguard::launch(fits ? NAME_kernel<T, BinOf> : NAME_direct_kernel<T, BinOf>,
                  {cuguard::grid(wanted < NAME_most_blocks ? wanted : NAME_most_blocks), cuguard::block(NAME_threads),
                   cuguard::shared_bytes(fits ? counts.size() * sizeof(unsigned) : 0), stream},
                  values, counts, bin_of);
}
