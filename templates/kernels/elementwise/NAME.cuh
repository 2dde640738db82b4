// Combines two arrays element by element, 16 bytes at a time.
#pragma once

#include <cuguard/cuguard.cuh>

struct NAME_add {
  template <class T>
  __host__ __device__ T operator()(T a, T b) const {
    return a + b;
  }
};

template <class T, std::size_t Width, class Op>
__global__ void NAME_kernel(cuguard::span<const T> a, cuguard::span<const T> b, cuguard::span<T> out, Op op) {
  using packet = cuguard::packet<T, Width>;
  const auto wide_a = cuguard::view_as_truncated<packet>(a);
  const auto wide_b = cuguard::view_as_truncated<packet>(b);
  const auto wide_out = cuguard::view_as_truncated<packet>(out);

  const std::size_t i = std::size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (wide_out.contains(i)) {  // the last block has threads to spare
    packet x = wide_a[i];
    const packet y = wide_b[i];
    for (std::size_t k = 0; k < Width; ++k) x[k] = op(x[k], y[k]);
    wide_out[i] = x;
  }

  const std::size_t rest = wide_out.size() * Width + i;  // these do not fill a packet
  if (out.contains(rest)) out[rest] = op(a[rest], b[rest]);
}

// Queues out[i] = op(a[i], b[i]). `out` may be one of the inputs.
template <class T, class Op = NAME_add>
void NAME(cuguard::span<const T> a, cuguard::span<const T> b, cuguard::span<T> out, cudaStream_t stream, Op op = {}) {
  cuguard::require(a.size() == out.size() && b.size() == out.size(), "sizes {}, {} and {} must be equal", a.size(),
                   b.size(), out.size());
  using packet = cuguard::packet<T>;
  const bool is_aligned =
      cuguard::is_aligned_for<packet>(a) && cuguard::is_aligned_for<packet>(b) && cuguard::is_aligned_for<packet>(out);
  const std::size_t width = is_aligned ? packet::size() : 1;
  cuguard::launch(is_aligned ? NAME_kernel<T, packet::size(), Op> : NAME_kernel<T, 1, Op>,
                  {cuguard::over(out.size() / width + out.size() % width), stream}, a, b, out, op);
}
