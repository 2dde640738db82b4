// Kernels in each form that a launcher can be written for. They store what they were given, for the caller to check.
#include <cuguard/cuguard.cuh>

#include "kernels.hpp"

using cuguard::span;
typedef float real;
typedef real* real_pointer;
#define THREADS 64

__global__ void scale(real factor, span<const real> from, span<real> to, int shift = 0) {
  for (auto i : cuguard::grid_stride(to.size())) to[i] = factor * from[i + shift];  // @index
}

__global__ void stage(float* out, int at) {
  __shared__ cuguard::array<float, 4> cells;
  *out = cells[at] = 6;  // @shared
}

__global__ void store(float* out, int) { *out = 1; }
__global__ void store(float* out, long) { *out = 2; }

__global__ void fill(span<float> out, unsigned char value) { out[0] = value; }
__global__ void fill(span<double> out, long value) { out[0] = value; }

extern "C" __global__ void __launch_bounds__(THREADS) c_linkage(float* __restrict__ out, int count = THREADS);
__global__ void c_linkage(float* __restrict__ out, int count) { *out = count; }

__launch_bounds__(32) __global__ void aliased(const real_pointer out, node* unused = NULL) { *out = unused ? 0 : 3; }

namespace image {
__global__ void apply(float* out, const __grid_constant__ tone curve, pixel_count count, float gain = unit_gain) {
  *out = (curve.gain * count + curve.bias) * gain;
}
}  // namespace image

__device__ float halve(float value) { return value / 2; }
__device__ operation device_halve = halve;

operation halving() {
  operation address = nullptr;
  CUGUARD_CHECK(cudaMemcpyFromSymbol(&address, device_halve, sizeof address));
  return address;
}

__global__ void call(float* out, float (*op)(float value)) { *out = op(9); }

static __global__ void internal(float* out) { *out = 4; }

namespace {
__global__ void unnamed(float* out) { *out = 5; }
}  // namespace

template <class T, int Step = 10>
__global__ void step(float* out, T start = 1) {
  *out = start + Step;
}
template __global__ void step<int>(float*, int);
template __global__ void step<double, 20>(float*, double);

template <class... Terms>
__global__ void sum(float* out, Terms... terms) {
  *out = (0 + ... + terms);
}
template __global__ void sum(float*, int, float);

#include <cuguard/kernels/kernels.cuh>
