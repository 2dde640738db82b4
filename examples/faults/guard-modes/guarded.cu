// Guards that skip a bad access, and leave the context alive.
#define CUGUARD_GUARDS skip
#include <chrono>
#include <cuguard/api/runtime.hpp>
#include <cuguard/graph.hpp>
#include <thread>
#include <vector>

#include "guarded_scenario.hpp"

using cuguard::device_buffer;
using cuguard::over;
using cuguard::span;

__global__ void move(span<const int> from, span<int> to, int read_shift, int write_shift) {
  for (auto i : cuguard::grid_stride(from.size())) to[i + write_shift] = from[i + read_shift] + 1;  // @move
}

__global__ void through_shared(span<int> result, int shift) {
  __shared__ cuguard::array<int, 32> tile;
  tile[threadIdx.x] = 1;
  __syncthreads();
  tile[threadIdx.x + shift] = 2;  // @shared
  __syncthreads();
  result[threadIdx.x] = tile[threadIdx.x];
}

__global__ void sum_part(span<int> result, cuguard::span2d<const int> matrix, int rows) {
  const auto part = matrix.subspan(0, 0, rows, 2);  // @part
  result[0] = static_cast<int>(part.size());
  if (cuguard::require(rows != 1, "one row will not do")) result[1] = 1;  // @require
}

__global__ void stop(span<int, cuguard::guard_mode::stop> values) { values[values.size()] = 0; }

// A thousand elements of 5, between two of -1 that nothing may write.
struct arrays {
  explicit arrays(std::size_t size = 1000) : from(size), padded(size + 2), to(padded.view().subspan(1, size)) {
    from.copy_from(std::vector<int>(size, 5));
    padded.copy_from(std::vector<int>(size + 2, -1));
  }

  void queue(cudaStream_t stream, int read_shift, int write_shift) {
    cuguard::launch(move, {over(from.size()), stream}, from, to, read_shift, write_shift);  // @launch
  }

  std::vector<int> results() const {
    std::vector<int> all(padded.size());
    padded.copy_to(all);
    EXPECT(all.front() == -1 && all.back() == -1);
    return {all.begin() + 1, all.end() - 1};
  }

  device_buffer<int> from, padded;
  span<int> to;
};

static void print(const cuguard::error& failure) {
  EXPECT(!failure.fatal());
  std::puts(failure.what());
}

static void goes_on(int read_shift, int write_shift, std::size_t size = 1000) {
  arrays data(size);
  const cuguard::stream stream;
  data.queue(stream, read_shift, write_shift);
  print(error_from([&] { stream.synchronize(); }));  // @wait
  stream.synchronize();
  std::printf("first %d, last %d\n", data.results().front(), data.results().back());
  data.queue(stream, 0, 0);
  EXPECT(data.results() == std::vector<int>(size, 6));
}

static void every_wait() {
  arrays data;
  const cuguard::stream stream;
  cuguard::event event;
  int word = 0;
  const auto meets = [&](auto wait) {
    data.queue(stream, 1, 0);
    event.record(stream);
    EXPECT(error_from(wait).fact("index") == "1000");
    data.queue(stream, 0, 0);
    event.record(stream);
    wait();
  };
  meets([&] { stream.synchronize(std::chrono::seconds(9)); });
  meets([&] { event.synchronize(); });
  meets([&] { data.results(); });
  meets([&] {
    while (!stream.ready()) continue;
  });
  meets([&] {
    while (!event.ready()) continue;
  });
  meets([&] { CUGUARD_CHECK(cudaDeviceSynchronize()); });
  meets([&] { CUGUARD_CHECK(::cudaStreamSynchronize(stream)); });
  meets([&] { CUGUARD_CHECK(cudaMemcpy(&word, data.from.data(), 4, cudaMemcpyDefault)); });
  meets([&] { cuguard::checked::cudaEventSynchronize(event); });
  meets([&] {
    if (const cuguard::result waited = CUGUARD_TRY(cudaDeviceSynchronize()); !waited) throw waited.error();
  });
}

static void shared(int shift) {
  cuguard::pinned_buffer<int> result(32);
  cuguard::launch(through_shared, {cuguard::grid(1), cuguard::block(32)}, result, shift);
  if (shift) print(error_from([] { cuguard::synchronize(nullptr); }));
  cuguard::synchronize(nullptr);
  EXPECT(result[0] == 2 - shift && result[31] == 2);
}

static void part(int rows) {
  cuguard::pinned_buffer<int> result(2), matrix(4);
  result[1] = 0;
  cuguard::launch(sum_part, {cuguard::grid(1), cuguard::block(1)}, result, {matrix, 2, 2}, rows);
  if (rows != 2) print(error_from([] { cuguard::synchronize(nullptr); }));
  cuguard::synchronize(nullptr);
  EXPECT(result[0] == (rows == 3 ? 0 : 2 * rows) && result[1] == (rows != 1));
}

static void two_kernels() {
  arrays data;
  device_buffer<int> result(32);
  data.queue(nullptr, 1, 0);
  cuguard::launch(through_shared, {cuguard::grid(1), cuguard::block(32)}, result, 1);
  print(error_from([] { cuguard::synchronize(nullptr); }));
  cuguard::synchronize(nullptr);
}

// More failures than there are records, each from a thread and a stream of its own, and all through one line.
static void threads() {
  arrays data;
  const cuguard::stream own(cudaStreamNonBlocking), other(cudaStreamNonBlocking);
  data.queue(own, 1, 0);
  EXPECT(cudaStreamSynchronize(own) == cudaSuccess);
  std::thread([&] { data.queue(other, 0, 0), other.synchronize(); }).join();
  EXPECT(error_from([&] { own.synchronize(); }).fact("index") == "1000");

  data.queue(own, 1, 0);
  std::thread([&] { EXPECT(error_from([&] { own.synchronize(); }).fact("index") == "1000"); }).join();

  for (int i = 0; i < 40; ++i) {
    std::thread([&] {
      const cuguard::stream fresh;
      data.queue(fresh, 1, 0);
      EXPECT(cudaStreamSynchronize(fresh) == cudaSuccess);
    }).join();
  }
  EXPECT(error_from([&] { own.synchronize(); }).fact("index") == "1000");
  if (const cuguard::result rest = CUGUARD_TRY(cudaDeviceSynchronize()); !rest) EXPECT(!rest.error().fatal());
}

static void replayed() {
  arrays data;
  const cuguard::stream stream, other;
  cuguard::capture recording(stream);
  data.queue(stream, 1, 0);
  cuguard::graph_exec replay(recording.end());
  std::thread([&] {
    for (int i = 0; i < 3; ++i) {
      replay.launch(other);
      const cuguard::error failure = error_from([&] { other.synchronize(); });
      if (i == 2) print(failure);
    }
  }).join();
}

static void never_waited() {
  arrays data;
  data.queue(nullptr, 1, 0);
  EXPECT(cudaDeviceSynchronize() == cudaSuccess);
}

static void stopping_view() {
  device_buffer<int> values(4);
  cuguard::launch(stop, {cuguard::grid(1), cuguard::block(1)}, values);
  EXPECT(error_from([] { cuguard::synchronize(nullptr); }).fatal());
}

static void healthy() {
  arrays data;
  data.queue(nullptr, 0, 0);
  EXPECT(data.results() == std::vector<int>(1000, 6));
  shared(0);
  part(2);
}

int main(int argc, char** argv) {
  return run_guarded(argc, argv,
                     {{"read", [] { goes_on(1, 0); }},
                      {"write", [] { goes_on(0, 1); }},
                      {"all-threads", [] { goes_on(0, 1 << 20, 1 << 20); }},
                      {"every-wait", every_wait},
                      {"shared", [] { shared(1); }},
                      {"part", [] { part(3); }},
                      {"require", [] { part(1); }},
                      {"two-kernels", two_kernels},
                      {"threads", threads},
                      {"graph", replayed},
                      {"never-waited", never_waited},
                      {"stopping-view", stopping_view},
                      {"healthy", healthy}});
}
