// Scales each row of a matrix with any strides by a weight over its root mean square, in float.
#pragma once

#include <cfloat>
#include <cstdint>
#include <cstring>
#include <cuguard/cuguard.cuh>
#include <type_traits>

constexpr unsigned NAME_most_threads = 1024;

// A row is read in packets, which are either single elements or the 16 bytes of a uint4. A thread holds this many.
template <class Packet>
constexpr unsigned NAME_held = sizeof(Packet) == 16 ? 4 : 8;

// Copies the first bytes of `from` to another type.
template <class To, class From>
__device__ __forceinline__ To NAME_cast(const From& from) {
  To to;
  memcpy(static_cast<void*>(&to), &from, sizeof to);
  return to;
}

// Element j of a packet. Taking it from a whole word keeps two 16-bit elements in one register until they are used.
template <class T, class Packet>
__device__ __forceinline__ float NAME_element(const Packet& packet, unsigned j) {
  if constexpr (sizeof(Packet) == 16) {
    const unsigned word = NAME_cast<cuguard::array<unsigned, 4>>(packet)[j * sizeof(T) / 4];
    return cuguard::numeric_cast<float>(NAME_cast<T>(word >> j * sizeof(T) % 4 * 8));
  } else {
    return cuguard::numeric_cast<float>(packet);
  }
}

// Gives each of a row's threads the sum of their values. Every thread of the block must call it.
__device__ __forceinline__ float NAME_over_row(float value) {
  CUGUARD_UNROLL
  for (unsigned step = 1; step < 32; step *= 2) {
    if (step < blockDim.x) value += __shfl_xor_sync(~0u, value, step);
  }
  if (blockDim.x <= 32) return value;
  __shared__ cuguard::array<float, 32> of_warps;
  const unsigned lane = threadIdx.x % 32, warp = threadIdx.x / 32 % 32;
  if (lane == 0) of_warps[warp] = value;
  __syncthreads();
  value = lane < blockDim.x / 32 ? of_warps[lane] : 0;
  for (unsigned step = 1; step < 32; step *= 2) value += __shfl_xor_sync(~0u, value, step);
  return value;
}

// The threads along x share a row, and take it in chunks that fill their registers. If it `Fits` in one, it is read
// only once. All of a chunk's loads are started before any is used.
template <class T, class Packet, bool Fits>
__global__ void __launch_bounds__(NAME_most_threads)
    NAME_kernel(cuguard::strided<const Packet, 2> in, cuguard::span<const Packet> weight,
                cuguard::strided<Packet, 2> out, float epsilon) {
  constexpr unsigned held = NAME_held<Packet>, width = sizeof(Packet) / sizeof(T);
  using elements = cuguard::array<T, width>;
  const std::size_t row = std::size_t{blockIdx.x} * blockDim.y + threadIdx.y;
  const std::size_t end = Fits ? 1 : in.extent(1), step = Fits ? 1 : held * blockDim.x;

  cuguard::array<Packet, held> x, w;
  const auto load = [&](std::size_t first) {
    CUGUARD_UNROLL
    for (unsigned k = 0; k < held; ++k) {
      const std::size_t i = first + (threadIdx.x + k * blockDim.x);
      x[k] = Packet{};
      if (in.contains(row, i)) x[k] = in(row, i);
    }
  };

  float squares = 0;
  for (std::size_t first = 0; first < end; first += step) {
    load(first);
    float added = 0;
    for (const Packet& packet : x) {
      for (unsigned j = 0; j < width; ++j) added += NAME_element<T>(packet, j) * NAME_element<T>(packet, j);
    }
    squares += added;
  }
  const float scale = rsqrtf(__fdividef(NAME_over_row(squares), static_cast<float>(in.extent(1) * width)) + epsilon);

  for (std::size_t first = 0; first < end; first += step) {
    if (!Fits) load(first);
    CUGUARD_UNROLL
    for (unsigned k = 0; k < held; ++k) {
      const std::size_t i = first + (threadIdx.x + k * blockDim.x);
      w[k] = Packet{};
      if (weight.contains(i)) w[k] = weight[i];
    }
    CUGUARD_UNROLL
    for (unsigned k = 0; k < held; ++k) {
      const std::size_t i = first + (threadIdx.x + k * blockDim.x);
      elements result;
      for (unsigned j = 0; j < width; ++j) {
        result[j] = cuguard::numeric_cast<T>(NAME_element<T>(x[k], j) * scale * NAME_element<T>(w[k], j));
      }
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
void NAME_launch(cuguard::strided<const T, 2> in, cuguard::span<const T> weight, cuguard::strided<T, 2> out,
                 cudaStream_t stream, float epsilon) {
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
                  {cuguard::grid((rows + down - 1) / down), cuguard::block(across, down), stream}, from,
                  cuguard::view_as<Packet>(weight), to, epsilon);
}

// Queues out(r, c) = in(r, c) / sqrt(the mean of row r's squares + epsilon) * weight[c], for float, __half or
// __nv_bfloat16. `out` may be `in`, but must not overlap it in any other way, or itself.
template <class T>
void NAME(cuguard::strided<const T, 2> in, cuguard::span<const T> weight, cuguard::strided<T, 2> out,
          cudaStream_t stream, float epsilon = FLT_EPSILON) {
  static_assert(sizeof(T) <= 4 && !std::is_integral_v<T>, "the elements must be float, __half or __nv_bfloat16");
  cuguard::require(in.extent(0) == out.extent(0) && in.extent(1) == out.extent(1),
                   "{} by {} and {} by {} must be equal", in.extent(0), in.extent(1), out.extent(0), out.extent(1));
  cuguard::require(weight.size() == in.extent(1), "{} columns need as many weights, not {}", in.extent(1),
                   weight.size());
  if (in.empty()) return;
  const bool is_wide = NAME_has_packets<T>(in) && NAME_has_packets<T>(out) && cuguard::is_aligned_for<uint4>(weight);
  (is_wide ? NAME_launch<T, uint4> : NAME_launch<T, T>)(in, weight, out, stream, epsilon);
}
