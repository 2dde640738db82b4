// What the CPU backend finds that a GPU would not, or would put otherwise. WRONG=1 in the environment makes each
// scenario's mistake, and without it the scenario is its healthy twin.
#include <signal.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cassert>
#include <cuguard/cuguard.cuh>
#include <thread>

#include "guarded_scenario.hpp"
#include "portable/print.cuh"

using cuguard::span;

static const int wrong = std::getenv("WRONG") != nullptr;

// Runs two blocks of 64 threads on 128 numbers, and gives those.
static std::vector<int> run(void (*kernel)(span<int>)) {
  auto out = zeros<int>(128);
  cuguard::launch(kernel, {cuguard::grid(2), cuguard::block(64), cuguard::shared_bytes(256)}, out);  // @launch
  CUGUARD_CHECK(cudaDeviceSynchronize());                                                            // @wait
  return fetch(out);
}

__global__ void early_return(span<int>) {
  if (wrong && blockIdx.x == 1 && threadIdx.x >= 16) return;
  __syncthreads();  // @early
}

__global__ void two_barriers(span<int>) {
  wrong&& threadIdx.x % 4 == 0 ? __syncthreads() : __syncthreads();  // @two
}

__global__ void uneven_loop(span<int>) {
  for (unsigned i = 0; i < 3u + (wrong && threadIdx.x == 40); ++i) __syncthreads();  // @loop
}

__global__ void wide_mask(span<int> out) {
  if (threadIdx.x < 8) out[threadIdx.x] = __shfl_xor_sync(wrong ? ~0u : 0xff, 1, 1);  // @shuffle
  __syncthreads();                                                                    // @after_shuffle
}

__global__ void narrow_mask(span<int>) {
  __syncwarp(wrong ? 0xffff : ~0u);  // @mask
}

__global__ void odd_width(span<int> out) {
  out[0] = __shfl_sync(~0u, 1, 0, 8 + wrong);  // @width
}

__global__ void shared_index(span<int>) {
  cuguard::dynamic_shared<int>()[threadIdx.x + wrong] = 0;  // @shared_index
}

__global__ void asserts(span<int>) {
  assert(threadIdx.x + wrong < 64);  // @assert
}

__global__ void traps(span<int>) {
  if (wrong && threadIdx.x == 3) __trap();  // @trap
}

__global__ void wild_store(span<int> out) {
  __syncthreads();
  *(wrong && threadIdx.x == 5 ? reinterpret_cast<int*>(out.size() / 8) : out.data()) = 1;
}

__global__ void divides(span<int> out) { out[threadIdx.x] = (out[127] + 7) / (out[127] + 1 - wrong); }

__device__ int descend(int depth, volatile int* above) {
  volatile int here[64] = {*above};
  return depth == 0 ? here[0] : descend(depth - 1, here) + here[1];
}

__global__ void recurses(span<int> out) { out[0] = descend(wrong ? 1'000'000 : 100, out.data()); }

// Running forward hides this missing barrier: each thread reads what an earlier one wrote.
__global__ void reads_left(span<int> out) {
  __shared__ int tile[64];
  tile[threadIdx.x] = 1;
  if (!wrong) __syncthreads();
  out[blockIdx.x * 64 + threadIdx.x] = tile[threadIdx.x > 0 ? threadIdx.x - 1 : 0];
}

// Warp 1 reads what warp 0 wrote. Both shuffle first, which is no barrier between them.
__global__ void reads_other_warp(span<int> out) {
  const auto tile = cuguard::dynamic_shared<int>();
  tile[threadIdx.x] = 1;
  wrong ? __syncwarp() : __syncthreads();
  out[blockIdx.x * 64 + threadIdx.x] = tile[threadIdx.x % 32];
}

static void count_right(void (*kernel)(span<int>)) {
  int right = 0;
  for (const int value : run(kernel)) right += value == 1;
  std::printf("%d of 128 right\n", right);
}

__global__ void take_tickets(span<int> out) {
  out[atomicAdd(&out[12], 1)] = static_cast<int>(10 * blockIdx.x + threadIdx.x);
}

static void order() {
  auto out = zeros<int>(13);
  cuguard::launch(take_tickets, {cuguard::grid(4), cuguard::block(3)}, out);
  print("order", fetch(out));
}

__global__ void reads_fresh(span<int> out) {
  __shared__ int fixed;
  int& dynamic = cuguard::dynamic_shared<int>()[0];
  if (threadIdx.x > 0) return;
  out[3 * blockIdx.x] = fixed;
  out[3 * blockIdx.x + 1] = dynamic;
  out[3 * blockIdx.x + 2] = __shfl_down_sync(~0u, 5, 1);
  fixed = dynamic = 0;
}

static void fresh() {
  for (int again = 0; again < 2; ++again) {
    cuguard::device_buffer<float> memory(2);
    print("device", fetch(memory));
    CUGUARD_CHECK(cudaMemset(memory.data(), 0, 8));
  }
  const auto out = run(reads_fresh);
  print("static, dynamic and an exited lane, in two blocks", std::vector<int>(out.begin(), out.begin() + 6));
}

__global__ void uses_fresh(span<int> out) {
  if (!wrong) cuguard::dynamic_shared<int>()[0] = 0;
  if (cuguard::dynamic_shared<int>()[0] > 0) std::printf("%d\n", out[0]);  // @uninitialised
}

__global__ void overruns_buffer(span<int> out) {
  __syncthreads();
  out.data()[blockIdx.x * 64 + threadIdx.x + wrong] = 1;  // @buffer
}

__global__ void overruns_dynamic(span<int>) {
  cuguard::dynamic_shared<int>().data()[threadIdx.x + wrong] = 1;  // @dynamic
}

__global__ void overruns_static(span<int>) {
  __shared__ int tile[64];
  int* volatile start = tile;
  start[threadIdx.x + wrong] = 1;  // @static
}

__global__ void overruns_local(span<int> out) {
  int own[4] = {};
  int* volatile start = own;
  __syncthreads();
  out[0] = start[3 + wrong];  // @local
}

__global__ void too_much_static(span<int> out) {
  __shared__ int first[8192], second[4097];
  out[0] = first[0] = second[0] = 1;
}

static void later_work_is_dropped() {
  cuguard::pinned_buffer<int> out(128);
  out[12] = 0;
  cuguard::launch(traps, {cuguard::grid(1), cuguard::block(4)}, out);
  cuguard::launch(take_tickets, {cuguard::grid(1), cuguard::block(1)}, out);
  const cudaError_t first = cudaStreamSynchronize(nullptr), pending = cudaGetLastError(), again = cudaGetLastError();
  void* memory = nullptr;
  print("tickets, wait, pending, again, allocation",
        std::vector<int>{out[12], first, pending, again, cudaMalloc(&memory, 1)});
}

static void never_checked() {
  cuguard::launch(uneven_loop, {cuguard::grid(1), cuguard::block(64)}, {});  // @unchecked
}

static void host_threads() {
  std::vector<std::thread> threads;
  for (int i = 0; i < 4; ++i) {
    threads.emplace_back([] {
      for (int again = 0; again < 20; ++again) EXPECT(run(reads_left) == std::vector<int>(128, 1));
    });
  }
  for (std::thread& each : threads) each.join();
}

// The program's own handler and assertions are as they were, once a kernel has run.
static void host_failures() {
  ::signal(SIGSEGV, [](int) { ::_exit(7); });
  run(reads_left);
  if (::fork() == 0) ::_exit(cudaFree(nullptr));
  int status = 0;
  ::wait(&status);
  EXPECT(WEXITSTATUS(status) == cudaErrorInitializationError);
  assert(!wrong);  // @host_assert
  ::raise(SIGSEGV);
}

// With no file descriptor to spare, there is neither a record nor a symbol table.
static void without_record() {
  const ::rlimit none{0, 0};
  EXPECT(::setrlimit(RLIMIT_NOFILE, &none) == 0);
  run(shared_index);
}

#define KERNEL(name) {#name, [] { run(name); }}

int main(int argc, char** argv) {
  return run_guarded(argc, argv,
                     {KERNEL(early_return),
                      KERNEL(two_barriers),
                      KERNEL(uneven_loop),
                      KERNEL(wide_mask),
                      KERNEL(narrow_mask),
                      KERNEL(odd_width),
                      KERNEL(shared_index),
                      KERNEL(asserts),
                      KERNEL(traps),
                      KERNEL(wild_store),
                      KERNEL(divides),
                      KERNEL(recurses),
                      KERNEL(uses_fresh),
                      KERNEL(overruns_buffer),
                      KERNEL(overruns_dynamic),
                      KERNEL(overruns_static),
                      KERNEL(overruns_local),
                      KERNEL(too_much_static),
                      {"reads_left", [] { count_right(reads_left); }},
                      {"reads_other_warp", [] { count_right(reads_other_warp); }},
                      {"order", order},
                      {"fresh", fresh},
                      {"later_work", later_work_is_dropped},
                      {"never_checked", never_checked},
                      {"host_threads", host_threads},
                      {"host_failures", host_failures},
                      {"without_record", without_record},
                      {"called_directly", [] { early_return({}); }}});
}
