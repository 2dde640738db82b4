// A kernel leaves a view of two or three axes, a part of a view, or shared memory. Each form takes a shift: 0 is its
// healthy twin, which also checks the result.
#include <cuguard/cuguard.cuh>
#include <numeric>
#include <vector>

#include "guarded_scenario.hpp"

using cuguard::block;
using cuguard::device_buffer;
using cuguard::grid;
using cuguard::span;
using cuguard::span2d;
using cuguard::span3d;

static device_buffer<int> counting(std::size_t count) {
  std::vector<int> values(count);
  std::iota(values.begin(), values.end(), 0);
  device_buffer<int> buffer(count);
  buffer.copy_from(values);
  return buffer;
}

// Runs one thread, and gives the number that it leaves.
template <class... Parameters, class... Arguments>
static int result_of(void (*kernel)(span<int>, Parameters...), Arguments&&... arguments) {
  cuguard::pinned_buffer<int> result(1);
  cuguard::launch(kernel, {grid(1), block(1), cuguard::shared_bytes(64)}, result, arguments...);  // @launch
  cuguard::synchronize(nullptr);                                                                  // @wait
  return result[0];
}

__global__ void read2d(span<int> result, span2d<const int> matrix, int row, long long column) {
  result[0] = matrix(row, column);  // @read_matrix
}

__global__ void read3d(span<int> result, span3d<const int> box, int plane) {
  result[0] = box(plane, 2, 3);  // @read_box
}

__global__ void read_row(span<int> result, span2d<const int> matrix, int shift) {
  const span<const int> row = matrix.row(1);
  result[0] = row[4 + shift];  // @read_row
}

__global__ void take_part(span<int> result, span2d<const int> matrix, int shift) {
  const auto part = matrix.subspan(1, 2, 2, 3 + shift);  // @take_part
  result[0] = part(1, 2);
}

__global__ void read_tile(span<int> result, span2d<const int> matrix, int shift) {
  const auto tile = matrix.tile(0, 3, 4, 4);
  result[0] = tile(2, 1 + shift);  // @read_tile
}

__global__ void shape_inside(span<int> result, span<const int> elements, int shift) {
  const span2d<const int> matrix(elements, 3 + shift, 5);  // @shape_inside
  result[0] = matrix(2, 4);
}

__global__ void static_shared(span<int> result, int shift) {
  __shared__ cuguard::array<int, 4, 8> tile;
  tile(1, 7 + shift) = 6;  // @static_shared
  result[0] = tile.view().row(1)[7];
}

__global__ void dynamic_shared(span<int> result, int shift) {
  const span<int> all = cuguard::dynamic_shared<int>();
  all[15 + shift] = 7;  // @dynamic_shared
  result[0] = all[all.size() - 1];
}

__global__ void carved_shared(span<int> result, int offset, int count) {
  const span<double> second = cuguard::dynamic_shared<double>(offset, count);  // @carved
  second[0] = 0;
  result[0] = static_cast<int>(reinterpret_cast<char*>(second.end()) - cuguard::dynamic_shared<char>().data());
}

__global__ void read_vector(span<int> result, span<const int> values, int offset, int index) {
  const span<const int4> wide = cuguard::view_as_truncated<int4>(values.subspan(offset));  // @view_as
  result[0] = wide[index].w;                                                               // @read_vector
}

__global__ void sum_vectors(span<int> result, span<const int> values) {
  result[0] = 0;
  for (const int4 four : cuguard::view_as<int4>(values)) result[0] += four.x + four.y + four.z + four.w;  // @remainder
}

__global__ void demanding(span<int> result, int count, float scale) {
  cuguard::require(count % 4 == 0, "{count} is not a multiple of {}, at 100%", count, 4u, scale);  // @require
  result[0] = count;
}

template <class T>
__global__ void contend(span<T> cells, int shift) {
  const T own = static_cast<T>(blockIdx.x * blockDim.x + threadIdx.x) + 1;
  cuguard::atomic_add(cells[0], 2);
  cuguard::atomic_max(cells[1], own);
  cuguard::atomic_min(cells[2], std::is_signed_v<T> ? 0 - own : own);
  cuguard::atomic_add(cells[3], cuguard::atomic_exchange(cells[4], 1));
  if (cuguard::atomic_compare_exchange(cells[5], 5, 6) == 5) cuguard::atomic_add(cells[6 + shift], 1);  // @atomic
}

// Three rows of five, with a pitch of eight.
template <class... Parameters, class... Arguments>
static int on_matrix(void (*kernel)(span<int>, Parameters...), Arguments... arguments) {
  const device_buffer<int> elements = counting(21);
  return result_of(kernel, span2d<const int>(elements, 3, 5, cuguard::pitch_elements(8)), arguments...);
}

static void column(int shift) { EXPECT(on_matrix(read2d, 1, 4 + shift) == 12); }
static void row(int shift) { EXPECT(on_matrix(read2d, 0 - shift, 2) == 2); }
static void wide_index(int shift) { EXPECT(on_matrix(read2d, 0, (1ll << 32) * shift + 1) == 1); }
static void in_row(int shift) { EXPECT(on_matrix(read_row, shift) == 12); }
static void part(int shift) { EXPECT(on_matrix(take_part, shift) == 20); }
static void tile(int shift) { EXPECT(on_matrix(read_tile, shift) == 20); }
static void in_static(int shift) { EXPECT(result_of(static_shared, shift) == 6); }
static void in_dynamic(int shift) { EXPECT(result_of(dynamic_shared, shift) == 7); }
static void carved(int shift) { EXPECT(result_of(carved_shared, 16, 6 + shift) == 64); }
static void carved_odd(int shift) { EXPECT(result_of(carved_shared, 8 + 4 * shift, 1) == 16); }
static void requirement(int shift) { EXPECT(result_of(demanding, -8 + shift, 0.5f) == -8); }

static void shape(int shift) {
  const device_buffer<int> elements = counting(15);
  EXPECT(result_of(shape_inside, elements, shift) == 14);
}

static void plane(int shift) {
  cudaPitchedPtr memory{};
  CUGUARD_CHECK(cudaMalloc3D(&memory, {4 * sizeof(int), 3, 2}));
  const int last = 9;
  CUGUARD_CHECK(cudaMemcpy(static_cast<char*>(memory.ptr) + 5 * memory.pitch + 12, &last, 4, cudaMemcpyDefault));
  const span3d<int> box(static_cast<int*>(memory.ptr), 2, 3, 4, cuguard::pitch_bytes(memory.pitch));
  EXPECT(result_of(read3d, box, 1 + shift) == 9);
}

static void vector(int offset, int index) {
  const device_buffer<int> values = counting(15);
  EXPECT(result_of(read_vector, values, offset, index) == 11);
}

static void whole_vectors(int count) {
  const device_buffer<int> values = counting(count);
  EXPECT(result_of(sum_vectors, values) == count * (count - 1) / 2);
}

template <class T>
static void atomics(int shift) {
  cuguard::pinned_buffer<T> cells(7);
  const T before[] = {0, 0, 9, 0, 0, 5, 0};
  device_buffer<T> on_device(7);
  on_device.copy_from(before);
  cuguard::launch(contend<T>, {cuguard::over(4096)}, on_device, shift);
  on_device.copy_to(cells);
  EXPECT(cells[0] == 8192 && cells[1] == 4096 && cells[2] == (std::is_signed_v<T> ? T(-4096) : T(1)));
  EXPECT(cells[3] == 4095 && cells[4] == 1 && cells[5] == 6 && cells[6] == 1);
}

// Nothing in this file has been launched through cuguard, so the device has nowhere to write.
static void printed(int shift) {
  int* raw = nullptr;
  CUGUARD_CHECK(cudaMalloc(&raw, 4));
  demanding<<<1, 1>>>({raw, 1}, -8 + shift, 0.5f);
  CUGUARD_CHECK(cudaDeviceSynchronize());
}

static void checked_chevrons(int shift) {
  device_buffer<int> result(1);
  CUGUARD_LAUNCH(static_shared<<<1, 1>>>(result, shift));
  cuguard::synchronize(nullptr);
}

// The file's first launch is inside a capture of the strictest kind.
static void captured(int shift) {
  const cuguard::stream stream;
  device_buffer<int> result(1);
  cudaGraph_t graph = nullptr;
  cudaGraphExec_t replay = nullptr;
  std::size_t nodes = 0;
  CUGUARD_CHECK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  cuguard::launch(static_shared, {grid(1), block(1), stream}, result, shift);
  CUGUARD_CHECK(cudaStreamEndCapture(stream, &graph));
  CUGUARD_CHECK(cudaGraphGetNodes(graph, nullptr, &nodes));
  EXPECT(nodes == 1);
  CUGUARD_CHECK(cudaGraphInstantiate(&replay, graph, 0));
  CUGUARD_CHECK(cudaGraphLaunch(replay, stream));
  stream.synchronize();
}

static void after_reset(int shift) {
  in_static(0);
  CUGUARD_CHECK(cudaDeviceReset());
  in_static(shift);
}

static void print_facts(void (*form)(int), std::initializer_list<const char*> names) {
  const cuguard::error failure = error_from([form] { form(1); });
  for (const char* name : names) std::printf("%s %s\n", name, failure.fact(name).c_str());
  EXPECT(failure.fatal() && failure.kind() == (form == requirement ? cuguard::error_kind::failed_requirement
                                                                   : cuguard::error_kind::out_of_bounds));
}

static void healthy() {
  for (auto form : {captured,
                    column,
                    row,
                    wide_index,
                    in_row,
                    part,
                    tile,
                    shape,
                    plane,
                    in_static,
                    in_dynamic,
                    carved,
                    carved_odd,
                    requirement,
                    printed,
                    checked_chevrons,
                    atomics<int>,
                    atomics<std::size_t>,
                    atomics<long>,
                    atomics<float>,
                    atomics<double>,
                    after_reset}) {
    form(0);
  }
  vector(4, 1);
}

int main(int argc, char** argv) {
  return run_guarded(argc, argv,
                     {{"column", [] { column(1); }},
                      {"row", [] { row(1); }},
                      {"wide-index", [] { wide_index(-1); }},
                      {"plane", [] { plane(1); }},
                      {"in-row", [] { in_row(1); }},
                      {"part", [] { part(1); }},
                      {"tile", [] { tile(1); }},
                      {"shape", [] { shape(1); }},
                      {"static-shared", [] { in_static(1); }},
                      {"dynamic-shared", [] { in_dynamic(1); }},
                      {"carved", [] { carved(1); }},
                      {"carved-odd", [] { carved_odd(1); }},
                      {"remainder", [] { whole_vectors(10); }},
                      {"no-remainder", [] { whole_vectors(12); }},
                      {"misaligned", [] { vector(3, 1); }},
                      {"partial-vector", [] { vector(4, 2); }},
                      {"atomic", [] { atomics<float>(1); }},
                      {"require", [] { requirement(1); }},
                      {"printed", [] { printed(1); }},
                      {"checked-chevrons", [] { checked_chevrons(1); }},
                      {"captured", [] { captured(1); }},
                      {"reset", [] { after_reset(1); }},
                      {"shared-facts", [] { print_facts(in_static, {"kernel", "axis", "index", "size", "thread"}); }},
                      {"require-facts", [] { print_facts(requirement, {"value.count", "value.2", "value.3"}); }},
                      {"healthy", healthy}});
}
