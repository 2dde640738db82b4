// The generated wrappers and owners of the runtime.
#include <cuguard/api/runtime.hpp>
#include <type_traits>
#include <utility>

#include "device_time.cuh"
#include "guarded_scenario.hpp"

namespace checked = cuguard::checked;
namespace owned = cuguard::owned;

__device__ int counter;

__global__ void add(int amount) { counter += amount; }

__global__ void spin(long long microseconds) { spin_for(microseconds); }

static void bad_copy() {
  checked::cudaMemcpyAsync(nullptr, nullptr, 16, cudaMemcpyDeviceToDevice);  // @copy
}

static void fields() {
  float* memory = nullptr;
  const cuguard::error failure = error_from([&] { checked::cudaMalloc(&memory, std::size_t{1} << 60); });
  EXPECT(failure.location().line == __LINE__ - 1 && failure.status() == cudaErrorMemoryAllocation);
  EXPECT(failure.fact("call") == "cudaMalloc" && failure.fact("argument.size") == "1152921504606846976");
  EXPECT(!failure.fatal() && cudaGetLastError() == cudaSuccess);
}

static void launch_with_block(unsigned threads) {
  cudaLaunchConfig_t config{};
  config.gridDim = 1;
  config.blockDim = threads;
  checked::cudaLaunchKernelEx(&config, add, 5);  // @variadic
}

static void overloads() {
  int value = 37;
  checked::cudaMemcpyToSymbol(counter, &value, sizeof value);
  launch_with_block(1);
  checked::cudaMemcpyFromSymbol(&value, counter, sizeof value);
  EXPECT(value == 42);

  double* managed = nullptr;
  checked::cudaMallocManaged(&managed, sizeof *managed);
  *managed = 1;
  checked::cudaFree(managed);
}

static void routine() {
  const auto stream = owned::cudaStreamCreateWithFlags(cudaStreamNonBlocking);
  const auto start = owned::cudaEventCreate(), end = owned::cudaEventCreate();
  checked::cudaEventRecord(start, stream);
  spin<<<1, 1, 0, stream>>>(250'000);
  checked::cudaEventRecord(end, stream);
  EXPECT(checked::cudaStreamQuery(stream) == cudaErrorNotReady && checked::cudaEventQuery(end) == cudaErrorNotReady);

  // Here the same status means that there is no answer, so it is a failure.
  float milliseconds = 0;
  EXPECT(error_from([&] { checked::cudaEventElapsedTime(&milliseconds, start, end); }).status() == cudaErrorNotReady);
  checked::cudaStreamSynchronize(stream);
  EXPECT(checked::cudaStreamQuery(stream) == cudaSuccess && cudaGetLastError() == cudaSuccess);
}

static void count_release(void* count) { ++*static_cast<volatile int*>(count); }

// A graph releases its user objects when it is destroyed, which shows when that happens.
static void owners() {
  static_assert(!std::is_copy_constructible_v<owned::cudaGraph_t>);
  static_assert(std::is_nothrow_move_assignable_v<owned::cudaGraph_t>);
  static volatile int released = 0;
  const auto watched = [] {
    auto graph = owned::cudaGraphCreate(0);
    cudaUserObject_t object = nullptr;
    checked::cudaUserObjectCreate(&object, const_cast<int*>(&released), count_release, 1,
                                  cudaUserObjectNoDestructorSync);
    checked::cudaGraphRetainUserObject(graph, object, 1, cudaGraphUserObjectMove);
    return graph;
  };
  const auto settles_at = [](int count) {
    spin<<<1, 1>>>(100'000);
    checked::cudaDeviceSynchronize();
    return released == count;
  };

  owned::cudaGraph_t kept;
  EXPECT(!kept);
  {
    auto first = watched();
    kept = std::move(first);
    EXPECT(kept && !first && first.get() == nullptr);
  }
  EXPECT(settles_at(0));
  kept = watched();
  EXPECT(settles_at(1));
  const cudaGraph_t raw = kept.release();
  kept.reset();
  EXPECT(settles_at(1));
  {
    const owned::cudaGraph_t adopted(raw);
  }
  EXPECT(settles_at(2));
}

static void bad_creation() {
  const auto event = owned::cudaEventCreateWithFlags(0xffff);  // @create
}

// Work on a thread's own default stream is captured by a capture of that stream. On the legacy stream it is an error.
static void default_stream() {
  float* memory = nullptr;
  checked::cudaMalloc(&memory, 64);
  checked::cudaStreamBeginCapture(cudaStreamPerThread, cudaStreamCaptureModeThreadLocal);
  checked::cudaMemsetAsync(memory, 0, 64);  // @memset
  const auto graph = owned::cudaStreamEndCapture(cudaStreamPerThread);
  cudaGraphNode_t nodes[2];
  std::size_t count = 2;
  checked::cudaGraphGetNodes(graph, nodes, &count);
  EXPECT(count == 1);
}

int main(int argc, char** argv) {
  return run_guarded(argc, argv,
                     {{"copy", bad_copy},
                      {"fields", fields},
                      {"variadic", [] { launch_with_block(4096); }},
                      {"overloads", overloads},
                      {"routine", routine},
                      {"owners", owners},
                      {"creation", bad_creation},
                      {"default-stream", default_stream}});
}
