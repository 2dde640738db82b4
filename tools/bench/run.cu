// Plain kernels, timed from the host, for `cuguard run`. With "busy", it fills the GPU for seconds, for a large dump.
// With "memory", it prints its resident memory in KiB early and late in ten million launches from several lines.
// With "many", it times 100,000 small allocations that are all live at once.
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <cstring>

constexpr int side = 1024, count = 16 * side * side;

__global__ void empty() {}

__global__ void saxpy(const float* x, float* y) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < count) y[i] += 2 * x[i];
}

__global__ void stencil(const float* in, float* out) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= side && i < count - side) out[i] = in[i - side] + in[i - 1] + in[i] + in[i + 1] + in[i + side];
}

__global__ void matmul(const float* in, float* out) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  float sum = 0;
  for (int k = 0; k < side; ++k) sum += in[i / side * side + k] * in[k * side + i % side];
  out[i] = sum;
}

__global__ void crowd() {
  const long long start = clock64();
  while (llabs(clock64() - start) < 10'000'000'000) continue;  // the count can restart
}

void require(cudaError_t status) {
  if (status == cudaSuccess) return;
  std::printf("no usable GPU: %s\n", cudaGetErrorName(status));
  std::exit(0);
}

template <class Launch>
void time(const char* name, int launches, Launch launch) {
  launch();
  require(cudaDeviceSynchronize());
  const auto start = std::chrono::steady_clock::now();
  for (int i = 0; i < launches; ++i) launch();
  require(cudaDeviceSynchronize());
  const std::chrono::duration<double, std::micro> taken = std::chrono::steady_clock::now() - start;
  std::printf("%s\t%f\n", name, taken.count() / launches);
}

long resident_kibibytes() {
  long found = 0;
  std::FILE* const status = std::fopen("/proc/self/status", "r");
  for (char line[256]; std::fgets(line, sizeof line, status);) std::sscanf(line, "VmRSS: %ld", &found);
  std::fclose(status);
  return found;
}

void watch_memory() {
  for (int launches = 100; launches <= 10'000'000; launches += 100) {
    for (int i = 0; i < 99; ++i) empty<<<1, 1>>>();
    empty<<<1, 1>>>();
    if (launches == 200'000 || launches == 10'000'000) std::printf("%d\t%ld\n", launches, resident_kibibytes());
  }
}

void allocate_many() {
  static float* all[100'000];
  time("allocating and freeing 100,000 buffers of 16 bytes", 1, [] {
    for (float*& each : all) require(cudaMalloc(&each, 16));
    for (float* const each : all) require(cudaFree(each));
  });
}

int main(int argc, char** argv) {
  const char* const mode = argc > 1 ? argv[1] : "";
  cudaDeviceProp gpu;
  float *in, *out;
  require(cudaGetDeviceProperties(&gpu, 0));
  require(cudaMalloc(&in, count * sizeof(float)));
  require(cudaMalloc(&out, count * sizeof(float)));
  require(cudaMemset(in, 0, count * sizeof(float)));
  require(cudaMemset(out, 0, count * sizeof(float)));
  std::printf("%s\n", gpu.name);
  if (std::strcmp(mode, "busy") == 0) {
    crowd<<<gpu.multiProcessorCount * gpu.maxThreadsPerMultiProcessor / 256, 256>>>();
    return cudaDeviceSynchronize();
  }
  if (std::strcmp(mode, "memory") == 0) watch_memory();
  if (std::strcmp(mode, "many") == 0) allocate_many();
  const int launches = std::atoi(mode);
  if (launches == 0) return 0;
  time("saxpy", launches, [=] { saxpy<<<count / 256, 256>>>(in, out); });
  time("stencil", launches, [=] { stencil<<<count / 256, 256>>>(in, out); });
  time("matmul", launches, [=] { matmul<<<side * side / 256, 256>>>(in, out); });
  time("an empty kernel", 100 * launches, [] { empty<<<1, 1>>>(); });
  time("two empty kernels from two lines", 20 * launches, [] {
    empty<<<1, 1>>>();
    empty<<<1, 1>>>();
  });
}
