// Reduces an array to one value, in two passes that give the same result on every run.
#pragma once

#include <cuguard/cuguard.cuh>
#include <type_traits>

constexpr unsigned NAME_threads = 256;
constexpr std::size_t NAME_scratch_size = 1024;  // a result for each block of the first pass

struct NAME_add {
  template <class T>
  __host__ __device__ T operator()(T a, T b) const {
    return a + b;
  }
};

// Each block reduces its share of `values` to one element of `results`.
template <class T, std::size_t Width, class Op, class Result = T>
__global__ void NAME_kernel(cuguard::span<const T> values, cuguard::span<Result> results,
                            cuguard::compute_type<Result> identity, Op op) {
  using sum = cuguard::compute_type<Result>;
  using packet = cuguard::packet<T, Width>;
  const auto packets = cuguard::view_as_truncated<packet>(values);
  sum own = identity;
  for (const std::size_t i : cuguard::grid_stride(packets.size())) {
    const packet next = packets[i];
    for (std::size_t k = 0; k < Width; ++k) own = op(own, cuguard::numeric_cast<sum>(next[k]));
  }
  const auto rest = values.subspan(packets.size() * Width);  // these do not fill a packet
  if (blockIdx.x == 0 && rest.contains(threadIdx.x)) own = op(own, cuguard::numeric_cast<sum>(rest[threadIdx.x]));

  // A thread with no values brings the identity, and still meets every barrier.
  __shared__ cuguard::array<sum, NAME_threads> partial;
  partial[threadIdx.x] = own;
  for (unsigned half = NAME_threads / 2; half > 0; half /= 2) {
    __syncthreads();
    if (threadIdx.x < half) partial[threadIdx.x] = own = op(own, partial[threadIdx.x + half]);
  }
  if (threadIdx.x == 0) results[blockIdx.x] = cuguard::numeric_cast<Result>(own);
}

// Queues result[0] = the reduction of `values`, which is `identity` if there are none. `op` must be associative and
// commutative. `scratch` needs NAME_scratch_size elements. A wider `Result` gives a wider sum, as in
// NAME<float, double> or NAME<std::int8_t, int>. It is the type of `result` and of `scratch`, and is never deduced.
template <class T, class Result = T, class Op = NAME_add>
void NAME(cuguard::span<const T> values, cuguard::span<std::decay_t<Result>> result,
          cuguard::span<std::decay_t<Result>> scratch, cudaStream_t stream, cuguard::compute_type<Result> identity = {},
          Op op = {}) {
  cuguard::require(!result.empty(), "the result needs one element");
  cuguard::require(scratch.size() >= NAME_scratch_size, "the scratch needs {} elements, not {}", NAME_scratch_size,
                   scratch.size());
  // A scratch of 16-bit reals holds half as many sums, which start at its first address that suits a float.
  using sum = cuguard::compute_type<Result>;
  const std::size_t first = cuguard::is_aligned_for<sum>(scratch) ? 0 : 1;
  const auto sums = cuguard::view_as_truncated<sum>(scratch.subspan(first, NAME_scratch_size - first));

  using packet = cuguard::packet<T>;
  const auto partial = sums.tile(0, values.size() / (NAME_threads * packet::size()) + 1);
  const cuguard::block block(NAME_threads);
  cuguard::launch(
      cuguard::is_aligned_for<packet>(values) ? NAME_kernel<T, packet::size(), Op, sum> : NAME_kernel<T, 1, Op, sum>,
      {cuguard::grid(partial.size()), block, stream}, values, partial, identity, op);
  cuguard::launch(NAME_kernel<sum, 1, Op, Result>, {cuguard::grid(1), block, stream}, partial, result, identity, op);
}
