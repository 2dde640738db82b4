// Vector types, and functions of numbers.
#pragma once

#include "print.cuh"

__constant__ float reals[8] = {0, 0.5f, 1.5f, 2.5f, -0.3f, -2.5f, 3e9f, NAN};
__constant__ unsigned words[8] = {0, 1, 0x80, 0x12345678, 0x80000000, 0xfedcba98, 0xffffffff, 0x00801234};

__global__ void on_reals(cuguard::span2d<double> out) {
  const unsigned t = threadIdx.x;
  const float x = reals[t], small = fminf(x, 3);
  const double values[] = {rsqrtf(x),
                           rsqrt(1.0 * x),
                           rcbrtf(x),
                           sinpif(x),
                           cospi(1.0 * x),
                           normcdff(x),
                           sqrt(x),
                           __expf(small),
                           __logf(x),
                           __sinf(small),
                           __powf(2, small),
                           __saturatef(x),
                           __fdividef(x, 3),
                           __fmaf_rn(x, x, 1),
                           __fadd_rn(x, __fmul_rn(x, 3)),
                           __frcp_rn(x),
                           min(x, 1.0f),
                           max(x, 1.0),
                           abs(x)};
  for (unsigned row = 0; row < out.rows(); ++row) out(row, t) = values[row];
}

__global__ void on_words(cuguard::span2d<long long> out) {
  const unsigned t = threadIdx.x, u = words[t], v = words[7 - t];
  const int i = static_cast<int>(u), j = static_cast<int>(v);
  const unsigned long long wide = 1ull * u << 32 | v;
  const auto signed_wide = static_cast<long long>(wide);
  const long long values[] = {__popc(u) + 100 * __popcll(wide),
                              __clz(i) + 100 * __clzll(signed_wide),
                              __ffs(i) + 100 * __ffsll(signed_wide),
                              __brev(u),
                              static_cast<long long>(__brevll(wide)),
                              __mul24(i, j),
                              __umul24(u, v),
                              __mulhi(i, j),
                              __umulhi(u, v),
                              __mul64hi(signed_wide, -77),
                              static_cast<long long>(__umul64hi(wide, wide)),
                              __funnelshift_l(u, v, 9 * t),
                              __funnelshift_r(u, v, 9 * t),
                              __byte_perm(u, v, 0x7142 + t),
                              min(i, j),
                              max(u, 5),
                              __float_as_int(reals[t % 7]),
                              __float2int_rn(reals[t]),
                              __float2int_rd(reals[t]),
                              __float2int_rz(reals[t]),
                              __float2uint_ru(reals[t])};
  for (unsigned row = 0; row < out.rows(); ++row) out(row, t) = values[row];
}

inline void maths() {
  print_table(on_reals, 8,
              {"rsqrtf", "rsqrt", "rcbrtf", "sinpif", "cospi", "normcdff", "sqrt", "expf", "logf", "sinf", "powf",
               "saturatef", "fdividef", "fmaf", "fadd, fmul", "frcp", "min", "max", "abs"});
  print_table(on_words, 8,
              {"popc",  "clz",    "ffs",          "brev",       "brevll",      "mul24",        "umul24",
               "mulhi", "umulhi", "mul64hi",      "umul64hi",   "funnel left", "funnel right", "byte_perm",
               "min",   "max",    "float_as_int", "to nearest", "down",        "to zero",      "up, unsigned"});
}

__global__ void swizzle(cuguard::span<const float> in, cuguard::span<float4> out) {
  const float4 value = __ldg(&cuguard::view_as<float4>(in)[threadIdx.x]);
  out[threadIdx.x] = make_float4(value.w, value.z, value.y, value.x);
}

template <class... Vectors>
void print_layouts(const char* title) {
  print(title, std::vector<std::size_t>{100 * sizeof(Vectors) + alignof(Vectors)...});
}

inline void vectors() {
  print_layouts<char1, char2, char3, char4, uchar4>("char");
  print_layouts<short1, short2, short3, short4, ushort4>("short");
  print_layouts<int1, int2, int3, int4, uint4, dim3>("int");
  print_layouts<long1, long2, long3, longlong2, ulonglong2>("long");
  print_layouts<float1, float2, float3, float4, double1, double2, double3>("real");

  cuguard::device_buffer<float> in(8);
  cuguard::device_buffer<float4> out(2);
  in.copy_from(std::vector<float>{1, 2, 3, 4, 5, 6, 7, 8});
  cuguard::launch(swizzle, {cuguard::grid(1), cuguard::block(2)}, in, out);
  for (const float4 each : fetch(out)) print("swizzled", std::vector<float>{each.x, each.y, each.z, each.w});
}
