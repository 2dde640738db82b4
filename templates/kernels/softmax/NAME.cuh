// Computes the softmax of each row of a matrix with any strides, in float.
#pragma once

#include <cfloat>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <cuguard/cuguard.cuh>
#include <type_traits>

constexpr unsigned NAME_most_threads = 1024;

// A row is read in packets, which are either single elements or the 16 bytes of a uint4. A thread holds this many.
template <class Packet>
constexpr unsigned NAME_held = sizeof(Packet) == 16 ? 4 : 8;

// Packs or unpacks elements.
template <class To, class From>
__device__ __forceinline__ To NAME_cast(const From& from) {
  To to;
  memcpy(static_cast<void*>(&to), &from, sizeof to);
  return to;
}

// Gives each of a row's threads the sum of their values, or the largest. Every thread of the block must call it.
template <bool IsSum>
__device__ __forceinline__ float NAME_over_row(float value) {
  const auto combine_lanes = [&](unsigned lanes) {
    CUGUARD_UNROLL
    for (unsigned step = 1; step < 32; step *= 2) {
      if (step >= lanes) break;
      const float other = __shfl_xor_sync(~0u, value, step);
      value = IsSum ? value + other : fmaxf(value, other);
    }
  };
  combine_lanes(blockDim.x);
  if (blockDim.x <= 32) return value;
  __shared__ cuguard::array<float, 32> of_warps;
  const unsigned lane = threadIdx.x % 32, warp = threadIdx.x / 32 % 32;
  if (lane == 0) of_warps[warp] = value;
  __syncthreads();
  value = lane < blockDim.x / 32 ? of_warps[lane] : IsSum ? 0 : -FLT_MAX;
  combine_lanes(32);
  return value;
}

// The threads along x share a row, and take it in chunks that fill their registers. If it `Fits` in one, it is read
// only once. All of a chunk's loads are started before any is used.
template <class T, class Packet, bool Fits>
__global__ void __launch_bounds__(NAME_most_threads)
    NAME_kernel(cuguard::strided<const Packet, 2> in, cuguard::strided<Packet, 2> out) {
  constexpr unsigned held = NAME_held<Packet>, width = sizeof(Packet) / sizeof(T);
  using elements = cuguard::array<T, width>;
  const std::size_t row = std::size_t{blockIdx.x} * blockDim.y + threadIdx.y;
  const std::size_t end = Fits ? 1 : in.extent(1), step = Fits ? 1 : held * blockDim.x;

  elements padding;  // stands for what lies beyond the edge, and adds nothing to the sum
  for (T& each : padding) each = cuguard::numeric_cast<T>(-INFINITY);
  cuguard::array<float, held * width> x;
  const auto load = [&](std::size_t first) {
    CUGUARD_UNROLL
    for (unsigned k = 0; k < held; ++k) {
      const std::size_t i = first + (threadIdx.x + k * blockDim.x);
      Packet packet = NAME_cast<Packet>(padding);
      if (in.contains(row, i)) packet = in(row, i);
      for (unsigned j = 0; j < width; ++j)
        x[k * width + j] = cuguard::numeric_cast<float>(NAME_cast<elements>(packet)[j]);
    }
  };

  // Each thread sums exp(x - most), where `most` is its own largest value so far. That starts finite, because -inf
  // minus -inf is NaN.
  float most = -FLT_MAX, sum = 0;
  for (std::size_t first = 0; first < end; first += step) {
    load(first);
    const float before = most;
    for (const float each : x) most = fmaxf(most, each);
    float added = 0;
    for (float& each : x) added += each = __expf(each - most);
    sum = sum * __expf(before - most) + added;
  }
  const float share = __expf(most - NAME_over_row<false>(most));
  const float scale = __fdividef(share, NAME_over_row<true>(sum * share));

  for (std::size_t first = 0; first < end; first += step) {
    if (!Fits) {
      load(first);
      for (float& each : x) each = __expf(each - most);
    }
    CUGUARD_UNROLL
    for (unsigned k = 0; k < held; ++k) {
      const std::size_t i = first + (threadIdx.x + k * blockDim.x);
      elements result;
      for (unsigned j = 0; j < width; ++j) result[j] = cuguard::numeric_cast<T>(x[k * width + j] * scale);
      if (out.contains(row, i)) out(row, i) = NAME_cast<Packet>(result);
    }
  }
}

// Whether each row is a whole number of aligned 16-byte packets, with no gaps.
template <class T>
bool NAME_has_packets(cuguard::strided<const T, 2> rows) {
  constexpr int width = sizeof(uint4) / sizeof(T);
  return rows.stride(1) == 1 && rows.stride(0) % width == 0 && rows.extent(1) % width == 0 &&
         reinterpret_cast<std::uintptr_t>(rows.data()) % sizeof(uint4) == 0;
}

template <class T, class Packet>
void NAME_launch(cuguard::strided<const T, 2> in, cuguard::strided<T, 2> out, cudaStream_t stream) {
  constexpr int width = sizeof(Packet) / sizeof(T);
  const std::size_t rows = in.extent(0), packets = in.extent(1) / width;
  // A row gets just enough threads to hold it: a power of two within a warp, or whole warps. Short rows share a block.
  unsigned across = 1;
  while (across * NAME_held<Packet> < packets && across < NAME_most_threads) across += across < 32 ? across : 32;
  const unsigned down = across <= 32 ? 128 / across : 1;
  const cuguard::strided<const Packet, 2> from(reinterpret_cast<const Packet*>(in.data()), {rows, packets},
                                               {in.stride(0) / width, in.stride(1)});
  const cuguard::strided<Packet, 2> to(reinterpret_cast<Packet*>(out.data()), {rows, packets},
                                       {out.stride(0) / width, out.stride(1)});
  cuguard::launch(packets <= across * NAME_held<Packet> ? NAME_kernel<T, Packet, true> : NAME_kernel<T, Packet, false>,
                  {cuguard::grid((rows + down - 1) / down), cuguard::block(across, down), stream}, from, to);
}

// Queues out(r, c) = exp(in(r, c)) / the sum of those over row r, for float, __half or __nv_bfloat16. An element of
// -inf gives 0. A row that has nothing else, or that has +inf or NaN, gives all NaN. `out` may be `in`, but must not
// overlap it in any other way, or itself.
template <class T>
void NAME(cuguard::strided<const T, 2> in, cuguard::strided<T, 2> out, cudaStream_t stream) {
  static_assert(sizeof(T) <= 4 && !std::is_integral_v<T>, "the elements must be float, __half or __nv_bfloat16");
  cuguard::require(in.extent(0) == out.extent(0) && in.extent(1) == out.extent(1),
                   "{} by {} and {} by {} must be equal", in.extent(0), in.extent(1), out.extent(0), out.extent(1));
  if (in.empty()) return;
  const bool is_wide = NAME_has_packets<T>(in) && NAME_has_packets<T>(out);
  (is_wide ? NAME_launch<T, uint4> : NAME_launch<T, T>)(in, out, stream);
}
