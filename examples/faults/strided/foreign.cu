// Other libraries' views as cuguard's, and back.
#include <cuda_bf16.h>
#include <cuda_fp16.h>

#include <complex>
#include <cstdint>
#include <cuda/std/mdspan>
#include <cuguard/cuguard.cuh>

#include "refusal.hpp"

using cuda::std::layout_left;
using cuda::std::layout_right;
using cuda::std::layout_stride;
using cuguard::as_mdspan;
using cuguard::span2d;
using cuguard::strided;

template <class Layout, class Index = int>
using matrix = cuda::std::mdspan<float, cuda::std::dextents<Index, 2>, Layout>;

static matrix<layout_stride> with_strides(float* data, int rows, int columns, int down, int across) {
  using mapping = matrix<layout_stride>::mapping_type;
  return {data, mapping(cuda::std::dextents<int, 2>(rows, columns), cuda::std::array<int, 2>{down, across})};
}

static void mdspans() {
  float memory[300];
  const span2d<const float> rows = matrix<layout_right>(memory, 3, 4);
  const span2d<float> gaps = with_strides(memory, 3, 4, 6, 1), column = with_strides(memory, 3, 1, 1, 3);
  const cuguard::span3d<float> volume = cuda::std::mdspan<float, cuda::std::extents<short, 2, 3, 4>>(memory);
  EXPECT(&rows(2, 3) == memory + 11 && &gaps(2, 3) == memory + 15 && &column(2, 0) == memory + 2);
  EXPECT(&volume(1, 2, 3) == memory + 23 && span2d<float>(matrix<layout_right>(memory, 0, 4)).columns() == 4);
  EXPECT_REFUSED("column index 4, size 4", rows(0, 4));
  const auto transposed = with_strides(memory, 3, 4, 1, 3);
  EXPECT_REFUSED("axis 1 stride 3 must be 1: use cuguard::strided for this mdspan", span2d<float>(transposed));

  const strided<float, 2> right = matrix<layout_right>(memory, 3, 4), left = matrix<layout_left>(memory, 3, 4);
  const strided<float, 2> any = with_strides(memory, 3, 4, 2, 10);
  EXPECT(&right(1, 2) == memory + 6 && &left(1, 2) == memory + 7 && &any(1, 2) == memory + 22);
  EXPECT(&as_mdspan<matrix<layout_right>>(right)(1, 2) == memory + 6);
  EXPECT(&as_mdspan<matrix<layout_left, std::size_t>>(left)(1, 2) == memory + 7);
  EXPECT(&as_mdspan<matrix<layout_stride>>(any)(1, 2) == memory + 22);

  using square = cuda::std::mdspan<const float, cuda::std::extents<int, 3, 3>, layout_stride>;
  using tiny = matrix<layout_right, signed char>;
  const strided<float, 2> broadcast(memory, {3, 4}, {0, 1}), window(memory, {3, 4}, {1, 1}), large(memory, {12, 12});
  EXPECT(&as_mdspan<square>(right.subspan({0, 1}, {3, 3}))(2, 2) == memory + 11);
  EXPECT_REFUSED("axis 1 extent 4 must be the mdspan's 3", as_mdspan<square>(right));
  EXPECT_REFUSED("axis 0 stride 1 must be 4 in the mdspan's layout", as_mdspan<matrix<layout_right>>(left));
  EXPECT_REFUSED("axis 0 stride 0 must be positive in an mdspan", as_mdspan<matrix<layout_stride>>(broadcast));
  EXPECT_REFUSED("the elements of an mdspan must not overlap", as_mdspan<matrix<layout_stride>>(window));
  EXPECT_REFUSED("144 elements are more than the mdspan's index type holds, which is 127", as_mdspan<tiny>(large));

  static_assert(!std::is_convertible_v<matrix<layout_right>, strided<float, 3>>);
  static_assert(!std::is_convertible_v<matrix<layout_right>, span2d<int>> &&
                !std::is_convertible_v<square, span2d<float>>);
}

__global__ void transpose(span2d<const float> from, matrix<layout_left> to) {
  const strided<float, 2> guarded = to;
  guarded(threadIdx.y, threadIdx.x) = as_mdspan<cuda::std::mdspan<const float, cuda::std::dextents<int, 2>>>(
      strided<const float, 2>(from))(threadIdx.y, threadIdx.x);
}

static void in_kernel() {
  cuguard::device_buffer<float> from(6), to(6);
  float values[] = {0, 1, 2, 3, 4, 5};
  from.copy_from(values);
  cuguard::launch(transpose, {cuguard::grid(1), cuguard::block(3, 2)}, matrix<layout_right>(from.data(), 2, 3),
                  matrix<layout_left>(to.data(), 2, 3));
  to.copy_to(values);
  EXPECT(values[1] == 3 && values[2] == 1 && values[5] == 5);
}

// A stand-in with the members of DLPack's DLTensor.
struct dl_tensor {
  void* data;
  struct {
    std::int32_t device_type, device_id;
  } device;
  std::int32_t ndim;
  struct {
    std::uint8_t code, bits;
    std::uint16_t lanes;
  } dtype;
  std::int64_t *shape, *strides;
  std::uint64_t byte_offset;
};

template <class T>
constexpr bool is_known_as(unsigned code, unsigned bits, unsigned lanes = 1) {
  constexpr cuguard::dlpack_type type = cuguard::dlpack_type_of<T>;
  return type.code == code && type.bits == bits && type.lanes == lanes;
}
static_assert(is_known_as<long>(0, 64) && is_known_as<unsigned char>(1, 8) && is_known_as<double>(2, 64));
static_assert(is_known_as<__nv_bfloat16>(4, 16) && is_known_as<std::complex<float>>(5, 64) && is_known_as<bool>(6, 8));
static_assert(is_known_as<float4>(2, 32, 4) && is_known_as<__half2>(2, 16, 2));

static void dlpack() {
  __half memory[16];
  std::int64_t shape[] = {2, 3}, strides[] = {-1, 4}, none[] = {0, 3}, negative[] = {2, -3};
  const dl_tensor tensor{memory, {1, 0}, 2, {2, 16, 1}, shape, strides, 2};
  using view = strided<const __half, 2>;
  dl_tensor changed;
  const auto other = [&]() -> dl_tensor& { return changed = tensor; };
  EXPECT(&view(tensor)(1, 2) == memory + 8);
  EXPECT((other().strides = nullptr, &view(changed)(1, 2) == memory + 6));
  EXPECT((other().data = nullptr, changed.shape = none, view(changed).empty()));

  using unguarded = strided<float, 2, cuguard::guard_mode::off>;
  EXPECT_REFUSED("the tensor has rank 2, and the view has rank 3", strided<__half, 3>(tensor));
  EXPECT_REFUSED("the tensor holds float16, and the view holds bfloat16", strided<__nv_bfloat16, 2>(tensor));
  EXPECT_REFUSED("the tensor holds float16, and the view holds float32", unguarded(tensor));
  EXPECT_REFUSED("the tensor holds float16x2, and the view holds float16", other().dtype.lanes = 2, view(changed));
  EXPECT_REFUSED("the tensor's shape is null", other().shape = nullptr, view(changed));
  EXPECT_REFUSED("the tensor has elements, and its data is null", other().data = nullptr, view(changed));
  other().device.device_type = 4;
  EXPECT_REFUSED("the tensor's device type 4 is neither CUDA nor the CPU", view(changed));
  other().shape = negative;
  EXPECT_REFUSED("axis 1 extent -3 must be from 0 to 9223372036854775807", view(changed));
  other().data = reinterpret_cast<void*>(0xfff);
  EXPECT_REFUSED("address 0x1001 is not a multiple of 2", view(changed));
}

int main(int argc, char** argv) {
  return run_guarded(argc, argv, {{"mdspan", mdspans}, {"in-kernel", in_kernel}, {"dlpack", dlpack}});
}
