// Reduces an array to one value, in two passes that give the same result on every run.
#pragma once

#include <cuguard/cuguard.cuh>

constexpr unsigned NAME_threads = 256;
constexpr std::size_t NAME_scratch_size = 1024;  // a result for each block of the first pass

struct NAME_add {
  template <class T>
  __host__ __device__ T operator()(T a, T b) const {
    return a + b;
  }
};

// Each block reduces its share of `values` to one element of `results`.
template <class T, std::size_t Width, class Op>
__global__ void NAME_kernel(cuguard::span<const T> values, cuguard::span<T> results, T identity, Op op) {
  using packet = cuguard::packet<T, Width>;
  const auto packets = cuguard::view_as_truncated<packet>(values);
  T own = identity;
  for (const std::size_t i : cuguard::grid_stride(packets.size())) {
    const packet next = packets[i];
    for (std::size_t k = 0; k < Width; ++k) own = op(own, next[k]);
  }
  const auto rest = values.subspan(packets.size() * Width);  // these do not fill a packet
  if (blockIdx.x == 0 && rest.contains(threadIdx.x)) own = op(own, rest[threadIdx.x]);

  // A thread with no values brings the identity, and still meets every barrier.
  __shared__ cuguard::array<T, NAME_threads> partial;
  partial[threadIdx.x] = own;
  for (unsigned half = NAME_threads / 2; half > 0; half /= 2) {
    __syncthreads();
    if (threadIdx.x < half) partial[threadIdx.x] = own = op(own, partial[threadIdx.x + half]);
  }
  if (threadIdx.x == 0) results[blockIdx.x] = own;
}

// Queues result[0] = the reduction of `values`, which is `identity` if there are none. `op` must be associative and
// commutative. `scratch` needs NAME_scratch_size elements.
template <class T, class Op = NAME_add>
void NAME(cuguard::span<const T> values, cuguard::span<T> result, cuguard::span<T> scratch, cudaStream_t stream,
          T identity = {}, Op op = {}) {
  cuguard::require(!result.empty(), "the result needs one element");
  cuguard::require(scratch.size() >= NAME_scratch_size, "the scratch needs {} elements, not {}", NAME_scratch_size,
                   scratch.size());
  using packet = cuguard::packet<T>;
  const std::size_t wanted = values.size() / (NAME_threads * packet::size()) + 1;
  const auto partial = scratch.subspan(0, wanted < NAME_scratch_size ? wanted : NAME_scratch_size);
  const cuguard::block block(NAME_threads);
  cuguard::launch(cuguard::is_aligned_for<packet>(values) ? NAME_kernel<T, packet::size(), Op> : NAME_kernel<T, 1, Op>,
                  {cuguard::grid(partial.size()), block, stream}, values, partial, identity, op);
  cuguard::launch(NAME_kernel<T, 1, Op>, {cuguard::grid(1), block, stream}, partial, result, identity, op);
}
