// Launches and loops of two and three axes, arrays with a subscript for each axis, and kernels that take a lambda.
#include <cuguard/cuguard.cuh>
#include <vector>

#include "guarded_scenario.hpp"

using cuguard::block;
using cuguard::grid;
using cuguard::launch_config;
using cuguard::over;
using cuguard::span;

template <class T>
static std::vector<T> contents(const cuguard::device_buffer<T>& buffer) {
  std::vector<T> all(buffer.size());
  buffer.copy_to(all);
  return all;
}

static cuguard::device_buffer<int> zeros(int count) {
  cuguard::device_buffer<int> buffer(count);
  buffer.copy_from(std::vector<int>(buffer.size()));
  return buffer;
}

static void finish() {
  cuguard::synchronize(nullptr);  // @wait
}

__global__ void note_shape(span<int> shape) {
  if (blockIdx.x + blockIdx.y + blockIdx.z + threadIdx.x + threadIdx.y + threadIdx.z != 0) return;
  const unsigned all[] = {gridDim.x, gridDim.y, gridDim.z, blockDim.x, blockDim.y, blockDim.z};
  for (int i = 0; i < 6; ++i) shape[i] = static_cast<int>(all[i]);
}

static void print_shape(const launch_config& config) {
  auto shape = zeros(6);
  cuguard::launch(note_shape, config, shape);
  const std::vector<int> n = contents(shape);
  std::printf("grid %dx%dx%d, block %dx%dx%d\n", n[0], n[1], n[2], n[3], n[4], n[5]);
}

static void shapes() {
  print_shape({over(257, cuguard::source_location::current())});
  print_shape({over(33, 8u)});
  print_shape({over(32, 9ll, short{3})});
  print_shape({block(1, 5), over(3, 11)});
  print_shape({over(9, 9, 9), block(4, 1, 2)});
  print_shape({over(dim3(257))});
  print_shape({over(dim3(33, 8))});
  print_shape({over(dim3(1, 1, 3))});
  print_shape({over(dim3(8, 8, 1)), block(4, 4, 4)});
  print_shape({over(1, 65535), block(1)});
  print_shape({over(0, 5)});
  print_shape({over(5, 1ll << 40, 0)});
}

#ifndef CUGUARD_CPU
static void clusters() {
  print_shape({over(65, 17), cuguard::cluster(2, 2)});
  print_shape({over(1, 1, 5), cuguard::cluster(1, 2, 2)});
}
#endif

static void refusals() {
  for (const launch_config& config : std::initializer_list<launch_config>{
           {over(4, -1)},
           {over(0, 4, -2)},
           {over(4, 4), block(2, 2, 2)},
           {over(4, 4), block(2, 0)},
           {over(1, 1, 131071)},
           {over(1, (1ll << 32) + 1), block(1)},
       }) {
    const cuguard::error failure = error_from([&] { print_shape(config); });
    EXPECT(failure.kind() == cuguard::error_kind::refused_launch);
    std::printf("%s = %s, limit %s\n", failure.fact("quantity").c_str(), failure.fact("value").c_str(),
                failure.fact("limit").c_str());
  }
}

static void too_tall() {
  print_shape({over(40, 600000)});  // @tall
}

__global__ void visit_matrix(cuguard::span2d<int> visits, int columns, int rows) {
  for (auto [x, y] : cuguard::grid_stride(columns, rows)) cuguard::atomic_add(visits(y, x), 1);  // @visit
}

__global__ void visit_box(cuguard::span3d<int> visits) {
  for (auto [x, y, z] : cuguard::grid_stride(visits.columns(), visits.rows(), visits.planes()))
    cuguard::atomic_add(visits(z, y, x), 1);
}

// The grids are smaller than the counts along some axes, and larger along others.
static void loops() {
  for (const dim3 size : {dim3(1, 1, 1), dim3(37, 5, 3), dim3(2, 41, 7), dim3(6, 4, 19)}) {
    const int area = static_cast<int>(size.x * size.y), volume = area * static_cast<int>(size.z);
    for (const launch_config& config : std::initializer_list<launch_config>{
             {over(size.x, size.y)}, {grid(1), block(1)}, {grid(3, 2), block(2, 2)}, {grid(1, 9), block(64)}}) {
      auto visits = zeros(area);
      cuguard::launch(visit_matrix, config, {visits, size.y, size.x}, size.x, size.y);
      EXPECT(contents(visits) == std::vector<int>(visits.size(), 1));
    }
    for (const launch_config& config : std::initializer_list<launch_config>{
             {over(size)}, {grid(1), block(1)}, {grid(3, 2, 2), block(2, 2, 3)}, {grid(1, 9), block(64)}}) {
      auto visits = zeros(volume);
      cuguard::launch(visit_box, config, {visits, size.z, size.y, size.x});
      EXPECT(contents(visits) == std::vector<int>(visits.size(), 1));
    }
  }
  auto visits = zeros(4);
  for (const int none : {0, -1}) {
    cuguard::launch(visit_matrix, {over(2, 2)}, {visits, 2, 2}, none, 2);
    cuguard::launch(visit_matrix, {over(2, 2)}, {visits, 2, 2}, 2, none);
  }
  EXPECT(contents(visits) == std::vector<int>(4));
}

static void wide_loop() {
  auto& visits = *new cuguard::device_buffer<int>(zeros(6));
  cuguard::launch(visit_matrix, {over(2, 3)}, {visits, 3, 2}, 3, 1);  // @wide
  finish();
}

// Writes one element of each array, and then gives what it read back and the sum of each array.
__global__ void subscripts(span<int> out, int plane, int row, int column) {
  __shared__ cuguard::array<int, 3, 4> tile;
  cuguard::array<int, 2, 3, 4> box{};
  for (int i = 0; i < 12; ++i) tile(i / 4, i % 4) = 0;
  if (plane == 0) tile[row][column] = 5;  // @tile
  box[plane][row][column] = 7;            // @box
  const auto& fixed_tile = tile;
  const auto& fixed_box = box;
  out[0] = fixed_tile[row][column];
  out[1] = fixed_box[plane][row][column];
  for (int i = 0; i < 12; ++i) out[2] += tile(i / 4, i % 4) * i;
  for (int i = 0; i < 24; ++i) out[3] += box(i / 12, i / 4 % 3, i % 4) * i;
}

static void index_arrays(int plane, int row, int column) {
  auto& out = *new cuguard::device_buffer<int>(zeros(4));
  cuguard::launch(subscripts, {grid(1), block(1)}, out, plane, row, column);  // @subscripts
  finish();
  EXPECT(contents(out) == std::vector<int>{5, 7, 5 * (row * 4 + column), 7 * (row * 4 + column)});
}

// Under skip, a bad subscript on any axis writes nothing, and reads zero through a const array.
static void skipped_subscripts() {
  for (const int3 at : {int3{0, 3, 0}, int3{0, 0, 4}, int3{0, -1, 9}, int3{2, 0, 0}, int3{1, 3, 0}, int3{1, 0, 4}}) {
    auto out = zeros(4);
    cuguard::launch(subscripts, {grid(1), block(1)}, out, at.x, at.y, at.z);
    const cuguard::error failure = error_from(finish);
    const char* const cause = std::strchr(failure.what(), '\n') + 3;
    std::printf("%.*s at %s:%s\n", static_cast<int>(std::strcspn(cause, "\n")), cause, failure.fact("file").c_str(),
                failure.fact("line").c_str());
    EXPECT(contents(out) == std::vector<int>(4));
  }
}

__global__ void addresses(span<int> out, int count, int columns) {
  __shared__ cuguard::array<int, 8> line;
  __shared__ cuguard::array<int, 4, 8> tile;
  const auto& fixed_line = line;
  const auto& fixed_tile = tile;
  out[0] = line.address(4, count) == &line[4];             // @line
  out[1] = tile.address(2, 4, 2, columns) == &tile[2][4];  // @rectangle
  out[2] = fixed_line.address(4, count) == &line[4];
  out[3] = fixed_tile.address(2, 4, 2, columns) == &tile[2][4];
}

static void take_addresses(int count, int columns) {
  auto& out = *new cuguard::device_buffer<int>(4);
  cuguard::launch(addresses, {grid(1), block(1)}, out, count, columns);
  finish();
  EXPECT(contents(out) == std::vector<int>(4, 1));
}

template <class F>
__global__ void each(std::size_t count, F f) {
  for (auto i : cuguard::grid_stride(count)) f(i);
}

template <class T, class F>
__global__ void transform(span<const T> in, span<T> out, unsigned count, F f) {
  for (auto i : cuguard::grid_stride(count)) out[i] = f(in[i]);
}

template <class T>
__global__ void note_width(span<int> out, T) {
  out[0] = sizeof(T);
}

static void number(span<int> values, int count) {
  cuguard::launch(each, {over(4)}, count, [=] __device__(std::size_t i) {  // @each
    values[i] = static_cast<int>(i);                                       // @captured
  });
}

static void lambdas() {
  auto in = zeros(4), out = zeros(4);
  number(in, 4);
  const int factor = 3;
  const auto scale = [=] __host__ __device__(int value) { return value * factor; };
  EXPECT(cuguard::try_launch(transform, {over(4)}, std::as_const(in), out, 4, scale).ok());
  EXPECT(contents(out) == std::vector<int>{0, 3, 6, 9});
  cuguard::launch(transform<int, decltype(scale)>, {over(4)}, out, in, 4, scale);
  EXPECT(contents(in) == std::vector<int>{0, 9, 18, 27});

  // An integer keeps its own type if it can, and must fit the parameter if it cannot.
  cuguard::launch(note_width, {grid(1), block(1)}, out, short{1});
  EXPECT(contents(out)[0] == 2);
  EXPECT(error_from([&] { number(in, -1); }).kind() == cuguard::error_kind::bad_argument);
}

static void lambda_overrun() {
  number(*new cuguard::device_buffer<int>(3), 4);
  finish();
}

int main(int argc, char** argv) {
  return run_guarded(argc, argv,
                     {{"shapes", shapes},
#ifndef CUGUARD_CPU
                      {"clusters", clusters},
#endif
                      {"refusals", refusals},
                      {"too-tall", too_tall},
                      {"loops", loops},
                      {"wide-loop", wide_loop},
                      {"subscripts", [] { index_arrays(0, 2, 3); }},
                      {"bad-column", [] { index_arrays(0, 0, 4); }},
                      {"bad-plane", [] { index_arrays(2, 0, 0); }},
                      {"skipped-subscripts", skipped_subscripts},
                      {"addresses", [] { take_addresses(4, 4); }},
                      {"long-line", [] { take_addresses(5, 4); }},
                      {"wide-rectangle", [] { take_addresses(4, 5); }},
                      {"lambdas", lambdas},
                      {"lambda-overrun", lambda_overrun}});
}
