// Tensors that are permuted, broadcast or reversed. A bad index on an inner axis stays inside the allocation, where no
// other tool can see it.
#include <algorithm>
#include <climits>
#include <cuguard/cuguard.cuh>
#include <numeric>
#include <random>
#include <set>
#include <vector>

#include "refusal.hpp"

using cuguard::block;
using cuguard::grid;
using cuguard::guard_mode;
using cuguard::located_index;
using cuguard::span;
using cuguard::strided;

constexpr int batch = 2, heads = 3, length = 5, width = 4, count = batch * heads * length * width;

// Elements that are stored as [batch, length, heads, width], seen as [batch, heads, length, width].
template <class T, guard_mode Mode = guard_mode::stop>
strided<T, 4, Mode> by_head(span<T, Mode> elements) {
  return {elements, {batch, heads, length, width}, {length * heads * width, width, heads * width, 1}};
}

// Only the last thread of the last block is moved by `slip`.
__device__ inline int slipped(int index, int slip) {
  return index + (blockIdx.x + 1 == gridDim.x && threadIdx.x + 1 == blockDim.x ? slip : 0);
}

template <guard_mode Mode>
__global__ void add_bias(strided<const int, 4, Mode> x, strided<const int, 4, Mode> bias, strided<int, 4, Mode> y,
                         int slip) {
  const int b = blockIdx.x / heads, h = blockIdx.x % heads, s = threadIdx.x / width, d = threadIdx.x % width;
  y(b, h, s, d) = x(b, h, slipped(s, slip), d) + bias(b, h, s, d);  // @add
}

__global__ void read_tile(strided<const int, 2, guard_mode::skip> x, span<int> out, int column) {
  const int* const tile = x.address({1, column}, {2, 2});  // @tile
  out[0] = tile[x.stride(0) + x.stride(1)];
}

// A user's own tensor type, which checks each axis or computes a flat index.
struct wrapper {
  __device__ int& operator()(located_index row, located_index column) const { return view(row, column); }
  __device__ int& flat(located_index row, located_index column) const { return elements[width * row + column]; }

  strided<int, 2> view;
  span<int> elements;
};

__global__ void through_wrapper(wrapper x, int column, int row) {
  x(0, column) = 1;    // @axes
  x.flat(row, 1) = 2;  // @flat
}

static void wait() {
  cuguard::synchronize(nullptr);  // @wait
}

static std::vector<int> numbers(int how_many) {
  std::vector<int> all(how_many);
  std::iota(all.begin(), all.end(), 0);
  return all;
}

// Adds a bias that is broadcast over three axes and reversed along the fourth, and returns the last result.
template <guard_mode Mode>
static int add(int slip) {
  static auto &x = *new cuguard::device_buffer<int>(count), &y = *new cuguard::device_buffer<int>(count);
  x.copy_from(numbers(count));
  const strided<int, 4, Mode> out(y, {batch, heads, length, width});
  const strided<int, 4, Mode> bias(x, {batch, heads, length, width}, {0, 0, 0, -1});
  const auto in = by_head<int, Mode>(x);
  cuguard::launch(add_bias<Mode>, {grid(batch * heads), block(length * width)}, in, bias, out, slip);  // @launch
  try {
    wait();
  } catch (const cuguard::error& failure) {
    if (failure.fatal()) throw;
    std::puts(failure.what());
  }
  std::vector<int> result(count);
  y.copy_to(result);
  for (int i = 0; i + 1 < count; ++i) {
    const int d = i % width, s = i / width % length, h = i / width / length % heads, b = i / width / length / heads;
    EXPECT(result[i] == ((b * length + s) * heads + h) * width + d + (width - 1 - d));
  }
  return result.back();
}

static void tile(int column) {
  static auto &x = *new cuguard::device_buffer<int>(12), &out = *new cuguard::device_buffer<int>(1);
  x.copy_from(numbers(12));
  cuguard::launch(read_tile, {grid(1), block(1)}, {x, {3, 4}, {1, 3}}, out, column);
  wait();
  int result[1];
  out.copy_to(result);
  EXPECT(result[0] == 2 + 3 * (column + 1));
}

static void wrap(int column, int row) {
  static auto& x = *new cuguard::device_buffer<int>(2 * width);
  cuguard::launch(through_wrapper, {grid(1), block(1)}, wrapper{{x, {2, width}}, x}, column, row);
  wait();
  int result[2 * width];
  x.copy_to(result);
  EXPECT(result[column] == 1 && result[width * row + 1] == 2);
}

static void healthy() {
  EXPECT(add<guard_mode::stop>(0) == count - 1 && add<guard_mode::skip>(0) == count - 1);
  EXPECT(add<guard_mode::off>(0) == count - 1);
  tile(2);
  wrap(3, 1);
}

// Compares small random shapes with a list of all their offsets.
static void random_shapes() {
  std::mt19937 random(7);
  std::vector<int> memory = numbers(200);
  for (int round = 0; round < 2000; ++round) {
    int e[3], s[3];
    for (int i = 0; i < 3; ++i) e[i] = 1 + random() % 4, s[i] = static_cast<int>(random() % 25) - 12;
    const auto each_index = [&](auto visit) {
      for (int n = 0; n < e[0] * e[1] * e[2]; ++n) {
        const int i = n / e[2] / e[1], j = n / e[2] % e[1], k = n % e[2];
        visit(i, j, k, i * s[0] + j * s[1] + k * s[2]);
      }
    };
    std::vector<int> offsets;
    each_index([&](int, int, int, int offset) { offsets.push_back(offset); });
    const std::set<int> distinct(offsets.begin(), offsets.end());
    const int lowest = *distinct.begin(), needed = *distinct.rbegin() - lowest + 1;
    const auto within = [&](int size) {
      return strided<int, 3>({memory.data(), size}, {e[0], e[1], e[2]}, {s[0], s[1], s[2]});
    };

    EXPECT(error_from([&] { within(needed - 1); }).kind() == cuguard::error_kind::invalid_view);
    const strided<const int, 3> x = within(needed);
    EXPECT(x.size() == offsets.size() && (x.may_overlap() || distinct.size() == offsets.size()));
    EXPECT(x.is_contiguous() == (offsets == numbers(static_cast<int>(offsets.size()))));
    const strided<const int, 3> again(x.data(), {e[0], e[1], e[2]}, {s[0], s[1], s[2]});
    each_index([&](int i, int j, int k, int offset) {
      const int value = offset - lowest;
      EXPECT(x.contains(i, j, k) && x(i, j, k) == value && again(i, j, k) == value);
      EXPECT(x.permute({2, 0, 1})(k, i, j) == value && x.transpose(0, 2)(k, j, i) == value);
      EXPECT(x.select(1, j).select(0, i)[k] == value && x.select(2, k)(i, j) == value);
      EXPECT(x.subspan({i, 0, k}, {1, e[1], 1})(0, j, 0) == value && *x.address({i, j, k}, {1, 1, 1}) == value);
      EXPECT(x.tile({i, j, k}, {9, 9, 9}).extent(1) == static_cast<std::size_t>(e[1] - j));
    });
  }
}

static void conversions() {
  std::vector<int> memory = numbers(256);
  const span<int> all(memory);
  const strided<const int, 1> line = all;
  const strided<const int, 2> matrix = cuguard::span2d<int>(all, 3, 4, cuguard::pitch_elements(5));
  const strided<int, 3> volume = cuguard::span3d<int>(all, 2, 3, 4);
  EXPECT(line[255] == 255 && matrix(2, 3) == 13 && volume(1, 2, 3) == 23 && volume.as_span().size() == 24);
  EXPECT(matrix.select(0, 1).as_span()[3] == 8 && matrix.pitch_bytes() == 20 && matrix.unguarded()(0, 4) == 4);
  EXPECT(strided<int, 8>(all, {2, 2u, 2l, 2ull, short{2}, char{2}, 2, 2})(1, 1, 1, 1, 1, 1, 1, 0) == 254);
  EXPECT(!by_head(all).may_overlap() && !strided<int, 2>(all, {4, 3}, {-5, 2}).may_overlap());
  EXPECT(strided<int, 2>(nullptr, {0, 5}, {LLONG_MIN, LLONG_MAX}).empty() && strided<int, 2>().empty());
  int four[] = {1, 2, 3, 4};
  EXPECT(strided<int, 1>(four, {4}, {-1})[0] == 4 && strided<int, 1>(four + 3, {4}, {-1})[0] == 4);

  const located_index seven = 7;
  EXPECT(static_cast<int>((2 * seven + seven) / 4u - seven % 4) == 2 && seven - 8u < 0 && 8 >= seven && seven != 6);
  EXPECT(volume.contains(0, 0, seven - 4) && !volume.contains(0, 0, seven - 8) && all[seven.with(9)] == 9);
}

static void refusals() {
  int memory[count];
  const span<int> all(memory);
  const auto x = by_head(all);
  using matrix = strided<int, 2>;
  const char* const too_large = "the extents and strides are too large for any memory";
  EXPECT_REFUSED("axis 0 index 2, size 2", x(2, 0, 0, 0));
  EXPECT_REFUSED("axis 3 index -1, size 4", x(0, 1, 0, -1));
  EXPECT(error_from([&] { x(0, 1, 0, -1); }).fact("axis") == "3");
  EXPECT_REFUSED("axis 7 index 1, size 1", strided<int, 8>(all, {1, 1, 1, 1, 1, 1, 1, 1})(0, 0, 0, 0, 0, 0, 0, 1));
  EXPECT_REFUSED("axis 1 index 4294967296, size 3", x.select(1, 1ll << 32));
  EXPECT_REFUSED("axis 2 index 4, count 2, size 5", x.subspan({0, 0, 4, 0}, {1, 1, 2, 1}));
  EXPECT_REFUSED("axis 2 index 6, count 2, size 5", x.tile({0, 0, 6, 0}, {1, 1, 2, 1}));
  EXPECT_REFUSED("axis 3 index 0, count -1, size 4", x.address({0, 0, 0, 0}, {1, 1, 1, -1}));
  EXPECT_REFUSED("axis 4 must be from 0 to 3", x.extent(4));
  EXPECT_REFUSED("axis -1 must be from 0 to 3", x.transpose(-1, 0));
  EXPECT_REFUSED("axis 1 is named twice", x.permute({0, 1, 1, 3}));
  EXPECT_REFUSED("axis 1 stride 4 must be 20 for the elements to be contiguous", x.as_span());
  EXPECT_REFUSED("axis 1 extent -2 must be from 0 to 9223372036854775807", matrix(all, {0, -2}));
  EXPECT_REFUSED("the extents and strides need 121 elements, and there are 120", matrix(memory, {11, 11}));
  EXPECT_REFUSED(too_large, matrix(all, {1ll << 32, 1ll << 32}, {0, 0}));
  EXPECT_REFUSED(too_large, matrix(all, {5, 1}, {1ll << 62, 1}));
  EXPECT_REFUSED(too_large, matrix(all.data(), {2, 2}, {LLONG_MIN, LLONG_MIN}));
  EXPECT_REFUSED(too_large, matrix(all.data(), {2, 2}, {~0ull, 1}));
  float3 points[8];
  const cuguard::span2d<float3> pitched(points, 2, 2, cuguard::pitch_bytes(32));
  EXPECT_REFUSED("a pitch of 32 bytes must be a multiple of 12 to be a stride", strided<float3, 2>(pitched));
}

int main(int argc, char** argv) {
  return run_guarded(argc, argv,
                     {{"inner-axis", [] { add<guard_mode::stop>(1); }},
                      {"skip", [] { EXPECT(add<guard_mode::skip>(-length) == 0); }},
                      {"tile", [] { tile(3); }},
                      {"wrapper", [] { wrap(width, 0); }},
                      {"flat-wrapper", [] { wrap(0, 2); }},
                      {"healthy", healthy},
                      {"random-shapes", random_shapes},
                      {"conversions", conversions},
                      {"refusals", refusals}});
}
