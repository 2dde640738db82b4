// Buffers, streams and events: copies, moves, and the requests that they refuse.
#include <array>
#include <cuguard/cuguard.cuh>
#include <numeric>
#include <vector>

#include "guarded_scenario.hpp"

using cuguard::device_buffer;
using cuguard::pinned_buffer;

template <class... Owners>
constexpr bool move_only = ((!std::is_copy_constructible_v<Owners> && !std::is_copy_assignable_v<Owners> &&
                             std::is_nothrow_move_constructible_v<Owners> &&
                             std::is_nothrow_move_assignable_v<Owners> && std::is_nothrow_destructible_v<Owners>) &&
                            ...);
static_assert(move_only<cuguard::stream, cuguard::event, device_buffer<int>, pinned_buffer<int>>);
static_assert(std::is_trivially_copyable_v<cuguard::span<int>> && sizeof(cuguard::span<int>) == 3 * sizeof(void*));
static_assert(std::is_nothrow_copy_constructible_v<cuguard::fatal_error>);

__global__ void increment(cuguard::span<int> values, long long count) {
  for (auto i : cuguard::grid_stride(count)) atomicAdd(&values[i], 1);
}

__global__ void mark(cuguard::span<char> bytes) {
  for (auto i : cuguard::grid_stride(bytes.size())) bytes[i] = static_cast<char>(i >> 30);
}

static void copies() {
  std::vector<int> start(1000), end(1000);
  std::iota(start.begin(), start.end(), 0);
  cuguard::stream first, second(cudaStreamNonBlocking);
  cuguard::event began, ended;
  device_buffer<int> a(1000), b(1000);
  pinned_buffer<int> staged(1000);

  a.copy_from(start);
  began.record(first);
  cuguard::launch(increment, {cuguard::grid(3), cuguard::block(7), first}, a, 1000);  // far fewer threads than elements
  cuguard::launch(increment, {cuguard::grid(3), cuguard::block(7), first}, a, -1);
  b.copy_from_async(a, first);
  ended.record(first);
  second.wait(ended);
  b.copy_to_async(staged, second);
  second.synchronize();
  staged.copy_to(cuguard::span<int>(end.data(), end.size()));
  for (int i = 0; i < 1000; ++i) EXPECT(staged[i] == i + 1 && end[i] == i + 1);
  EXPECT(ended.milliseconds_since(began) > 0);

  const int three[] = {4, 5, 6};
  std::array<int, 3> back{};
  device_buffer<int> small(3);
  small.copy_from(three);
  small.copy_to(back);
  EXPECT(back == std::array{4, 5, 6});
}

static bool is_allocated(const void* pointer) {
  cudaPointerAttributes attributes{};
  CUGUARD_CHECK(cudaPointerGetAttributes(&attributes, pointer));
  return attributes.type != cudaMemoryTypeUnregistered;
}

template <class Buffer>
static void moves_buffer() {
  const int* kept = nullptr;
  {
    Buffer from(1 << 22), to(1 << 23);
    kept = from.data();
    const int* replaced = to.data();
    to = std::move(from);
    EXPECT(to.data() == kept && to.size() == 1 << 22 && from.data() == nullptr && from.empty());
    EXPECT(is_allocated(kept) && !is_allocated(replaced));
    Buffer& same = to;
    to = std::move(same);
    const Buffer last(std::move(to));
    EXPECT(last.data() == kept && last.size_bytes() == sizeof(int) << 22 && to.empty() && is_allocated(kept));
  }
  EXPECT(!is_allocated(kept));
}

static void moves() {
  moves_buffer<device_buffer<int>>();
  moves_buffer<pinned_buffer<int>>();
  cuguard::stream stream;
  cuguard::event event;
  const cuguard::stream moved_stream(std::move(stream));
  cuguard::event moved_event(std::move(event));
  EXPECT(stream.get() == nullptr && event.get() == nullptr);
  moved_event.record(moved_stream);
  moved_event.synchronize();
}

static void beyond_32_bits() {
  const std::size_t size = (std::size_t{1} << 32) + 3;
  device_buffer<char> bytes(size);
  cuguard::launch(mark, {cuguard::over(size)}, bytes);
  char last = 0;
  CUGUARD_CHECK(cudaMemcpy(&last, bytes.data() + size - 1, 1, cudaMemcpyDefault));
  EXPECT(last == 4);
}

static void mismatch() {
  device_buffer<int> none(0);
  none.copy_from_async(std::vector<int>(), nullptr);
  none.copy_from(std::vector<int>(3));  // @mismatch
}

static void short_destination() {
  device_buffer<int> values(1000);
  std::vector<int> result(999);
  values.copy_to(result);  // @short
}

static void allocate(long long count) {
  device_buffer<double> values(count);  // @allocate
}

static void out_of_memory() {
  std::puts(error_from([] { allocate(1ll << 47); }).what());
  copies();
}

static void pinned_index() {
  pinned_buffer<int> values(4);
  values[4] = 1;  // @pinned
}

int main(int argc, char** argv) {
  return run_guarded(argc, argv,
                     {{"copies", copies},
                      {"moves", moves},
                      {"large", beyond_32_bits},
                      {"mismatch", mismatch},
                      {"short", short_destination},
                      {"negative", [] { allocate(-1); }},
                      {"overflow", [] { allocate((1ll << 61) + 1); }},
                      {"out-of-memory", out_of_memory},
                      {"pinned-index", pinned_index}});
}
