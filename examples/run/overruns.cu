// Plain CUDA whose mistakes go unnoticed without `cuguard run --fence`, and healthy code that the fence could break.
// With HEALTHY in the environment, no scenario makes its mistake. A comment names the lines that a report must have.
#include <sys/wait.h>
#include <unistd.h>

#include <cmath>
#include <vector>

#include "../support/device_time.cuh"
#include "../support/scenario.hpp"

#define OK(call) EXPECT((call) == cudaSuccess)

static const bool is_healthy = std::getenv("HEALTHY") != nullptr;

__global__ void fill(float* values, int from, int to, float value = 7) {
  const int i = from + blockIdx.x * blockDim.x + threadIdx.x;
  if (i < to) values[i] = value;  // fill
}

// The barrier keeps each warp, and so its registers, on the GPU until the fault arrives.
__global__ void add(const float* in, float* out, unsigned at) {
  out[threadIdx.x] = 0;
  atomicAdd(const_cast<float*>(in) + at, 1);  // add
  __threadfence_system();
  __syncthreads();
}

__global__ void peek(const float* in, float* out, int at) {
  *out = in[at];  // peek
}

__global__ void late_store(volatile float* flag) {
  spin_for(200'000);
  *flag = 1;
}

constexpr int count = 1001;

static float* allocate(int size = count) {
  float* values;
  OK(cudaMalloc(&values, size * sizeof(float)));  // allocated
  return values;
}

static void release(float* values) {
  if (!is_healthy) OK(cudaFree(values));  // freed
}

static cudaStream_t new_stream() {
  cudaStream_t stream;
  OK(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
  return stream;
}

static void fill_range(float* values, int from, int to, cudaStream_t stream = nullptr) {
  fill<<<(to - from + 255) / 256, 256, 0, stream>>>(values, from, to);  // launched
}

static void overrun(int before, int after) {
  fill_range(allocate(), is_healthy ? 0 : -before, count + (is_healthy ? 0 : after));
}

static void pitched() {
  float* rows;
  std::size_t pitch;
  OK(cudaMallocPitch(&rows, &pitch, 100, 3));  // pitched
  EXPECT(pitch == 512);
  fill_range(rows, 0, 3 * 128 + !is_healthy);
}

static void after_free() {
  float* const values = allocate();
  release(values);
  allocate();
  fill_range(values, 0, count);
}

static void after_async_free() {
  const cudaStream_t stream = new_stream();
  float* values;
  OK(cudaMallocAsync(&values, count * sizeof(float), stream));  // async
  if (!is_healthy) OK(cudaFreeAsync(values, stream));           // async-freed
  fill_range(values, 0, count, stream);
}

static cudaGraphExec_t captured(cudaStream_t stream, void (*work)(float*, cudaStream_t), float* values) {
  cudaGraph_t graph;
  cudaGraphExec_t executable;
  OK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeThreadLocal));
  work(values, stream);
  OK(cudaStreamEndCapture(stream, &graph));
  OK(cudaGraphInstantiateWithFlags(&executable, graph, 0));
  return executable;
}

static void stale_graph() {
  const cudaStream_t stream = new_stream();
  float* const values = allocate();
  const cudaGraphExec_t graph =
      captured(stream, [](float* to, cudaStream_t on) { fill_range(to, 0, count, on); }, values);
  OK(cudaGraphLaunch(graph, stream));
  release(values);
  OK(cudaGraphLaunch(graph, stream));  // replayed
}

// So many frees use up the time for unmapping.
static void poisoned() {
  float *values = nullptr, *const out = allocate(), seen;
  for (int i = 0; i < 30'000; ++i) {
    fill_range(values = allocate(), 0, count);
    OK(cudaFree(values));
    cudaPointerAttributes about;
    OK(cudaPointerGetAttributes(&about, values));
    if (about.type == cudaMemoryTypeDevice && about.devicePointer) break;
  }
  if (is_healthy) return;
  peek<<<1, 1>>>(values, out, 5);
  OK(cudaMemcpy(&seen, out, sizeof seen, cudaMemcpyDeviceToHost));
  EXPECT(std::isnan(seen));
  fill_range(values, 2, 3);
}

static void expect_fresh(const float* values, int size) {
  std::vector<float> seen(size);
  OK(cudaMemcpy(seen.data(), values, size * sizeof(float), cudaMemcpyDeviceToHost));
  for (const float each : seen) EXPECT(std::isnan(each));
}

static void fresh() {
  for (const int size : {1, count, 1 << 19, 3 << 20, count}) {
    float* const values = allocate(size);
    expect_fresh(values, size);
    fill_range(values, 0, size);
    OK(cudaFree(values));
  }
  for (int i = 0; i < 4; ++i) allocate(1 << 30), OK(cudaDeviceReset());
}

// cudaFree waits for every stream, and cudaFreeAsync for none.
static void waits() {
  const cudaStream_t stream = new_stream();
  float *flag, *values = allocate();
  OK(cudaMallocHost(&flag, sizeof *flag));
  *flag = 0;
  late_store<<<1, 1, 0, stream>>>(flag);
  OK(cudaFree(values));
  EXPECT(*flag == 1);

  static bool is_open;
  const auto gate = [](void*) {
    for (int i = 0; i < 5000 && !__atomic_load_n(&is_open, __ATOMIC_RELAXED); ++i) usleep(1000);
    EXPECT(is_open);
  };
  OK(cudaLaunchHostFunc(stream, gate, nullptr));
  OK(cudaMallocAsync(&values, 4, stream));
  OK(cudaFreeAsync(values, stream));
  __atomic_store_n(&is_open, true, __ATOMIC_RELAXED);
}

static void graph_memory() {
  const cudaStream_t stream = new_stream();
  const auto work = [](float* values, cudaStream_t on) {
    OK(cudaMallocAsync(&values, count * sizeof(float), on));
    fill_range(values, 0, count, on);
    OK(cudaFreeAsync(values, on));
  };
  OK(cudaGraphLaunch(captured(stream, work, allocate()), stream));
}

static void many() {
  std::vector<float*> all(100'000);
  for (float*& each : all) fill_range(each = allocate(4), 0, 4);
  for (float* const each : all) OK(cudaFree(each));
}

// The small buffers take 2 GiB under the fence, and next to nothing without it.
static void full() {
  std::size_t left, total;
  char* rest;
  fill_range(allocate(), 0, count);
  OK(cudaMemGetInfo(&left, &total));
  for (int i = 0; i < 1000; ++i) allocate();
  left -= 1 << 30;
  OK(cudaMalloc(&rest, left));
  OK(cudaMemset(rest, 0, left));
  fill_range(reinterpret_cast<float*>(rest + left / 4 * 4) - count, 0, count);
}

static void shared() {
  cudaIpcMemHandle_t handle;
  int ends[2], status;
  float *values, seen;
  EXPECT(pipe(ends) == 0);
  if (fork() == 0) {
    EXPECT(read(ends[0], &handle, sizeof handle) == sizeof handle);
    OK(cudaIpcOpenMemHandle(reinterpret_cast<void**>(&values), handle, cudaIpcMemLazyEnablePeerAccess));
    fill_range(values, 0, count);
    OK(cudaDeviceSynchronize());
    OK(cudaIpcCloseMemHandle(values));
    std::exit(0);
  }
  OK(cudaIpcGetMemHandle(&handle, values = allocate()));
  EXPECT(write(ends[1], &handle, sizeof handle) == sizeof handle && wait(&status) > 0 && status == 0);
  OK(cudaMemcpy(&seen, values + count - 1, sizeof seen, cudaMemcpyDeviceToHost));
  EXPECT(seen == 7);
  OK(cudaFree(values));
}

static void texture() {
  cudaResourceDesc source{};
  source.resType = cudaResourceTypeLinear;
  source.res.linear = {allocate(), cudaCreateChannelDesc<float>(), count * sizeof(float)};
  const cudaTextureDesc kind{};
  cudaTextureObject_t object;
  OK(cudaCreateTextureObject(&object, &source, &kind, nullptr));
}

int main(int argc, char** argv) {
  const int status =
      run_scenario(argc, argv,
                   {{"one-past", [] { overrun(0, 1); }},
                    {"many-past", [] { overrun(0, 23); }},
                    {"one-before", [] { overrun(1, 0); }},
                    {"read-past", [] { peek<<<1, 1>>>(allocate(), allocate(1), is_healthy ? 0 : count); }},
                    {"read-before", [] { peek<<<1, 1>>>(allocate(), allocate(1), is_healthy ? 0 : -1); }},
                    {"named", [] { add<<<1, 64>>>(allocate(), allocate(64), is_healthy ? 0 : count + 9); }},
                    {"wrapped", [] { add<<<1, 64>>>(allocate(), allocate(64), is_healthy ? 0 : 0u - 1); }},
                    {"pitched", pitched},
                    {"after-free", after_free},
                    {"after-async-free", after_async_free},
                    {"stale-graph", stale_graph},
                    {"poisoned", poisoned},
                    {"fresh", fresh},
                    {"waits", waits},
                    {"graph-memory", graph_memory},
                    {"many", many},
                    {"full", full},
                    {"shared", shared},
                    {"texture", texture}});
  return status == 0 ? cudaDeviceSynchronize() != cudaSuccess : status;
}
