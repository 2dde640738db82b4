// Times plain_kernels.cuh with each kind of pointer. Prints the GPU's name, and then for the argument
//   all:       each kernel with each kind, as rounds.hpp prints them
//   unguarded: one round of each kernel with plain pointers, which is meant for compute-sanitizer
#include <cstring>
#include <cuguard/cuguard.cuh>
#include <string>

#include "device_rounds.hpp"

constexpr int count = 1 << 26, side = 2048, width = 1024;

struct workload {
  std::string name;
  std::function<void()> queue;
};

__device__ const float4* wide(const float* p) { return reinterpret_cast<const float4*>(p); }
__device__ float4* wide(float* p) { return reinterpret_cast<float4*>(p); }

template <class Pointer, class = typename Pointer::element_type>
__device__ auto wide(Pointer p) {
  return cuguard::ptr_cast<float4>(p);
}

template <bool Once, class Pointer>
__device__ auto range(Pointer p, [[maybe_unused]] int size) {
  if constexpr (Once && std::is_class_v<Pointer>) {
    return p.address(0, size);
  } else {
    return p;
  }
}

namespace plain {
using in = const float*;
using out = float*;
using indices = const int*;
#include "plain_kernels.cuh"
}  // namespace plain

namespace restricted {
using in = const float* __restrict__;
using out = float* __restrict__;
using indices = const int* __restrict__;
#include "plain_kernels.cuh"
}  // namespace restricted

namespace guarded {
using in = cuguard::restrict_ptr<const float>;
using out = cuguard::restrict_ptr<float>;
using indices = cuguard::restrict_ptr<const int>;
#include "plain_kernels.cuh"
}  // namespace guarded

namespace unguarded {
using in = cuguard::restrict_ptr<const float, cuguard::guard_mode::off>;
using out = cuguard::restrict_ptr<float, cuguard::guard_mode::off>;
using indices = cuguard::restrict_ptr<const int, cuguard::guard_mode::off>;
#include "plain_kernels.cuh"
}  // namespace unguarded

__global__ void fill(float* a, float* b, int* tokens) {
  const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  const unsigned bits = (i * 2654435761u ^ i >> 13) * 2246822519u;
  a[i] = static_cast<float>(bits >> 8) / (1 << 24);
  b[i] = static_cast<float>(bits & 0xffff) / (1 << 16);
  if (i < count / width) tokens[i] = static_cast<int>(bits % (count / width));
}

int main(int argc, char** argv) {
  if (!print_gpu() || argc < 2) return 0;
  cuguard::device_buffer<float> a(count), b(count), c(count), d(count);
  cuguard::device_buffer<int> tokens(count / width);
  cuguard::launch(fill, {cuguard::over(count)}, a.data(), b.data(), tokens.data());
  const auto of = [&](auto workloads) { return workloads(a.data(), b.data(), tokens.data(), c.data(), d.data()); };
  const std::pair<std::string, std::vector<workload>> kinds[] = {{"plain", of(plain::workloads)},
                                                                 {"control", of(plain::workloads)},
                                                                 {"restrict", of(restricted::workloads)},
                                                                 {"off", of(unguarded::workloads)},
                                                                 {"stop", of(guarded::workloads)}};
  for (std::size_t i = 0; i < kinds[0].second.size(); ++i) {
    std::vector<way> ways;
    for (const auto& [kind, all] : kinds) ways.push_back(timed(all[i].name + " " + kind, all[i].queue));
    if (std::strcmp(argv[1], "unguarded") == 0) {
      time_rounds({ways[0]}, 1, 1, [] {}, 1);
    } else {
      time_rounds(ways, 20, 3, [] {}, 2);
    }
  }
}
