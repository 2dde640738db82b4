// Writes elements to the places that an array of indices gives.
#pragma once

#include <cuguard/cuguard.cuh>

template <class T, class Index>
__global__ void NAME_kernel(cuguard::span<const T> values, cuguard::span<const Index> indices, cuguard::span<T> out) {
  const std::size_t i = std::size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  // A thread beyond the end has nothing to do. A bad index in the data is a bug, and is reported with its value.
  if (values.contains(i)) {
    const T value = cuguard::load_now(values[i]);  // so that it does not wait for the guard on `out`
    out[indices[i]] = value;                       // to add up values that share an index, use cuguard::atomic_add
  }
}

// Queues out[indices[i]] = values[i], and leaves the rest of `out` as it is. No index may come twice.
template <class T, class Index>
void NAME(cuguard::span<const T> values, cuguard::span<const Index> indices, cuguard::span<T> out,
          cudaStream_t stream) {
  cuguard::require(indices.size() == values.size(), "{} indices cannot place {} values", indices.size(), values.size());
  cuguard::launch(NAME_kernel<T, Index>, {cuguard::over(values.size()), stream}, values, indices, out);
}
