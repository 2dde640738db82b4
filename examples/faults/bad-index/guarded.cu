// A kernel indexes outside a view. Each form takes a shift: 0 is its healthy twin.
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <cuguard/cuguard.cuh>
#include <thread>
#include <vector>

#include "guarded_scenario.hpp"

using cuguard::device_buffer;
using cuguard::over;
using cuguard::span;

__global__ void scale(span<float> values, int shift) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < 1000) values[i + shift] *= 2;  // @scale
}

namespace maths {
__device__ float fetch(span<const float> values, std::size_t i) {
  return values[i];  // @fetch
}

template <class T, int Factor>
__global__ void gather(span<const float> from, span<T> to, std::size_t shift) {
  for (auto i : cuguard::grid_stride(to.size())) to[i] = Factor * fetch(from, i + shift);
}
}  // namespace maths

struct wrapped {
  span<float> values;
};

__global__ void clear_last(wrapped argument, int shift) {
  argument.values[argument.values.size() - 1 + shift] = 0;  // @wrapped
}

__global__ void from_raw_pointer(float* raw, int count, int shift) {
  const span<float> values(raw, count);
  values[static_cast<int>(threadIdx.x) + shift] = 0;  // @raw
}

__global__ void in_shared_memory(span<float> result, int shift) {
  __shared__ float storage[64];
  const span<float> tile(storage, 64);
  tile[threadIdx.x + shift] = 1;  // @shared
  __syncthreads();
  result[threadIdx.x] = tile[63 - threadIdx.x];
}

static void synchronize() {
  CUGUARD_CHECK(cudaDeviceSynchronize());  // @synchronize
}

static void shifted(int shift) {
  cuguard::stream stream;
  device_buffer<float> values(1000);
  cuguard::launch(scale, {over(1000), stream}, values, shift);  // @launch
  stream.synchronize();                                         // @stream
}

static void in_helper(int shift, std::size_t count = 1000) {
  device_buffer<float> from(count), to(count);
  cuguard::launch(maths::gather<float, 2>, {over(count)}, from, to, shift);  // @gather
  synchronize();
}

static void checked_chevrons(int shift) {
  device_buffer<float> from(1000), to(1000);
  CUGUARD_LAUNCH(maths::gather<float, 2><<<4, 256>>>(from, to, shift));  // @chevrons
  synchronize();
}

static void plain_chevrons(int shift) {
  device_buffer<float> values(1000);
  scale<<<4, 256>>>(values, shift);
  synchronize();
}

static void in_struct(int shift) {
  device_buffer<float> values(10);
  cuguard::launch(clear_last, {cuguard::grid(1), cuguard::block(1)}, {values}, shift);
  synchronize();
}

static float* raw_memory(std::size_t count) {
  float* raw = nullptr;
  CUGUARD_CHECK(cudaMalloc(&raw, count * sizeof(float)));
  return raw;
}

static void made_in_kernel(int shift) {
  from_raw_pointer<<<1, 32>>>(raw_memory(32), 32, shift);
  synchronize();
}

static void shared_memory(int shift) {
  device_buffer<float> result(64);
  cuguard::launch(in_shared_memory, {cuguard::grid(1), cuguard::block(64)}, result, shift);
  synchronize();
}

// The launch is cuguard's first use, inside a capture of the strictest kind. The graph is replayed much later.
static void in_graph(int shift) {
  const span<float> values(raw_memory(1000), 1000);
  cudaStream_t stream = nullptr;
  cudaGraph_t graph = nullptr;
  cudaGraphExec_t replay = nullptr;
  CUGUARD_CHECK(cudaStreamCreate(&stream));
  CUGUARD_CHECK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  cuguard::launch(scale, {over(1000), stream}, values, shift);  // @captured
  CUGUARD_CHECK(cudaStreamEndCapture(stream, &graph));
  CUGUARD_CHECK(cudaGraphInstantiate(&replay, graph, 0));
  for (int i = 0; i < 10'000; ++i) cuguard::launch(scale, {over(1000), stream}, values, 0);
  CUGUARD_CHECK(cudaGraphLaunch(replay, stream));
  synchronize();
}

// Four threads launch the same kernel from one line, and a fifth launch, the guilty one, comes from another.
static void among_threads(int shift) {
  std::vector<std::thread> innocents;
  const span<float> values(raw_memory(1000), 1000);
  for (int t = 0; t < 4; ++t) {
    innocents.emplace_back([values] {
      for (int i = 0; i < 500; ++i) cuguard::launch(scale, {over(1000), cudaStreamPerThread}, values, 0);
    });
  }
  for (std::thread& thread : innocents) thread.join();
  cuguard::launch(scale, {over(1000)}, values, shift);  // @guilty
  synchronize();
}

static void after_reset(int shift) {
  shifted(0);
  CUGUARD_CHECK(cudaDeviceReset());
  shifted(shift);
}

static void after_child_exit(int shift) {
  shifted(0);
  if (fork() == 0) std::exit(0);
  EXPECT(wait(nullptr) > 0);
  shifted(shift);
}

static bool is_record_refused = false;

// Replaces the C library's, to refuse cuguard alone. A limit on open files would also reach the driver's own threads,
// whose every poll() fails under it.
extern "C" int memfd_create(const char* name, unsigned flags) noexcept {
  if (std::strstr(name, "cuguard") && is_record_refused) {
    errno = EMFILE;
    return -1;
  }
  return static_cast<int>(syscall(SYS_memfd_create, name, flags));
}

// With no file descriptor to spare, the memory for the record cannot be made.
static void without_record(int shift) {
  is_record_refused = true;
  float* raw = raw_memory(1000);
  cuguard::launch(scale, {over(1000)}, {raw, 1000}, 0);
  cuguard::launch(scale, {over(1000)}, {raw, 1000}, shift);
  synchronize();
}

static void never_checked(int shift) {
  cuguard::launch(scale, {over(1000)}, {raw_memory(1000), 1000}, shift);  // @unchecked
  (void)cudaDeviceSynchronize();
}

static void on_host(int shift) {
  float storage[4] = {};
  const span<float> values(storage, 4);
  values[shift] = 1;  // @host
  EXPECT(storage[0] == 1);
}

static void fields() {
  const cuguard::error failure = error_from([] { shifted(1); });
  EXPECT(failure.kind() == cuguard::error_kind::out_of_bounds && failure.status() == cudaErrorAssert);
  for (const char* name : {"kernel", "function", "index", "size", "block", "thread"}) {
    std::printf("%s %s\n", name, failure.fact(name).c_str());
  }
  std::printf("%s:%s\n", failure.fact("file").c_str(), failure.fact("line").c_str());
  std::printf("%s:%s\n", failure.fact("launch_file").c_str(), failure.fact("launch_line").c_str());
  std::printf("%s:%d\n", failure.location().file, failure.location().line);
  // The runtime forgets the error once asked, but the context stays lost, and later checks must say why.
  EXPECT(error_from(synchronize).fact("index") == "1000");
}

static void healthy() {
  for (auto form : {in_graph, shifted, checked_chevrons, plain_chevrons, in_struct, made_in_kernel, shared_memory,
                    among_threads, never_checked, on_host, after_reset}) {
    form(0);
  }
  in_helper(0);
  after_child_exit(0);
}

int main(int argc, char** argv) {
  const auto uncaught = []() noexcept { made_in_kernel(-1); };
  return run_guarded(argc, argv,
                     {{"past-end", [] { shifted(1); }},
                      {"negative", [] { shifted(-1); }},
                      {"helper", [] { in_helper(1); }},
                      {"all-threads", [] { in_helper(1 << 20, 1 << 20); }},
                      {"checked-chevrons", [] { checked_chevrons(1); }},
                      {"plain-chevrons", [] { plain_chevrons(1); }},
                      {"struct", [] { in_struct(1); }},
                      {"made-in-kernel", [] { made_in_kernel(1); }},
                      {"uncaught", uncaught},
                      {"shared", [] { shared_memory(1); }},
                      {"graph", [] { in_graph(1); }},
                      {"threads", [] { among_threads(1); }},
                      {"reset", [] { after_reset(1); }},
                      {"fork", [] { after_child_exit(1); }},
                      {"no-record", [] { without_record(1); }},
                      {"never-checked", [] { never_checked(1); }},
                      {"host", [] { on_host(-3); }},
                      {"fields", fields},
                      {"healthy", healthy}});
}
