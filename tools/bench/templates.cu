// Times the kernel templates. Prints the GPU's name, and then for the argument
//   modes:     each template in each build, and what it is compared with, as rounds.hpp prints them
//   registers: the registers per thread of each template in each build
//   unguarded: one round of each unguarded template, which is meant for compute-sanitizer
#include <cstring>
#include <cub/device/device_reduce.cuh>
#include <string>

#include "device_rounds.hpp"
#include "workloads.hpp"

// Neighbouring indices stay near each other. Random ones would hide any guard behind the memory's latency.
__global__ void fill(float* a, float* b, __half* halves, __nv_bfloat16* bfloats, int* permutation, int* offsets,
                     int* band) {
  const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  const unsigned bits = (i * 2654435761u ^ i >> 13) * 2246822519u;
  a[i] = static_cast<float>(bits >> 8) / (1 << 24);
  b[i] = static_cast<float>(bits & 0xffff) / (1 << 16);
  halves[i] = a[i] * 8 - 4;
  bfloats[i] = a[i] * 8 - 4;
  permutation[i] = static_cast<int>(i ^ 21);
  band[i] = static_cast<int>((i / row_length + i % row_length * 3) % (count / row_length));
  // Rows have from 8 to 56 entries.
  if (i <= count / row_length) offsets[i] = static_cast<int>(i * row_length + (i % 2 ? bits % 49 - 24 : 0));
}

static std::function<void()> reference_for(const std::string& name, inputs& in) {
  static cuguard::device_buffer<float> from(count * 3 / 2), to(count * 3 / 2);
  const auto copy = [](std::size_t size) {
    return [size] { CUGUARD_CHECK(cudaMemcpyAsync(to.data(), from.data(), size * 4, cudaMemcpyDeviceToDevice)); };
  };
  // Each copy moves as many bytes as its template.
  CUGUARD_CHECK(cudaMemcpy(from.data(), in.a.data(), count * 4, cudaMemcpyDefault));
  CUGUARD_CHECK(cudaMemcpy(from.data() + count, in.b.data(), count * 2, cudaMemcpyDefault));
  if (name == "elementwise") return copy(count * 3 / 2);
  if (name == "transpose") return copy(count);
  if (name != "reduce") return nullptr;
  return [&in] {
    std::size_t bytes = in.scratch.size_bytes();
    CUGUARD_CHECK(
        cub::DeviceReduce::Sum(in.scratch.data(), bytes, in.a.data(), in.out.data(), static_cast<int>(count)));
  };
}

int main(int argc, char** argv) {
  if (!print_gpu() || argc < 2) return 0;

  inputs in;
  cuguard::launch(fill, {cuguard::over(count)}, in.a.data(), in.b.data(), in.halves.data(), in.bfloats.data(),
                  in.permutation.data(), in.offsets.data(), in.band.data());
  const std::pair<std::string, std::vector<workload>> modes[] = {{"off", workloads_off(in)},
                                                                 {"restrict", workloads_restrict(in)},
                                                                 {"stop", workloads_stop(in)},
                                                                 {"skip", workloads_skip(in)}};
  for (std::size_t i = 0; i < modes[0].second.size(); ++i) {
    const std::string name = modes[0].second[i].name;
    std::vector<way> ways;
    for (const auto& [mode, all] : modes) {
      ways.push_back(timed(name + " " + mode, all[i].queue));
      cudaFuncAttributes attributes;
      CUGUARD_CHECK(cudaFuncGetAttributes(&attributes, all[i].kernel));
      if (std::strcmp(argv[1], "registers") == 0) std::printf("%s\t%d\n", ways.back().name, attributes.numRegs);
    }
    if (std::strcmp(argv[1], "unguarded") == 0) time_rounds({ways[0]}, 1, 1, [] {}, 1);
    if (std::strcmp(argv[1], "modes") != 0) continue;
    ways.push_back(timed(name + " control", modes[0].second[i].queue));
    if (const auto reference = reference_for(name, in)) ways.push_back(timed(name + " reference", reference));
    time_rounds(ways, 30, modes[0].second[i].batch, [] {}, 5);
  }
}
