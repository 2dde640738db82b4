// Reads elements from the places that an array of indices gives.
#pragma once

#include <cuguard/cuguard.cuh>

template <class T, class Index>
__global__ void NAME_kernel(cuguard::span<const T> source, cuguard::span<const Index> indices, cuguard::span<T> out) {
  const std::size_t i = std::size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  // A thread beyond the end has nothing to do. A bad index in the data is a bug, and is reported with its value.
  if (out.contains(i)) out[i] = source[indices[i]];
}

// Queues out[i] = source[indices[i]]. `out` must not overlap `source`.
template <class T, class Index>
void NAME(cuguard::span<const T> source, cuguard::span<const Index> indices, cuguard::span<T> out,
          cudaStream_t stream) {
  cuguard::require(indices.size() == out.size(), "{} indices cannot fill {} elements", indices.size(), out.size());
  cuguard::launch(NAME_kernel<T, Index>, {cuguard::over(out.size()), stream}, source, indices, out);
}
