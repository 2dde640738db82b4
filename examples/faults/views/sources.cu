// Views of memory that Thrust and libcu++ hold.
#include <thrust/device_vector.h>

#include <cuda/std/span>
#include <cuguard/cuguard.cuh>

#include "guarded_scenario.hpp"

__global__ void add(cuguard::span<const int> from, cuguard::span<int> to, int shift) {
  for (auto i : cuguard::grid_stride(to.size())) to[i] += from[i + shift];  // @add
}

__global__ void add_converting(cuda::std::span<const int> from, cuguard::span2d<int> to, int shift) {
  const cuguard::span<const int> guarded = from;
  to(1, 1) += guarded[3 + shift];  // @converting
}

static void sum(int thrust_shift, int span_shift) {
  const thrust::device_vector<int> from(4, 10);
  thrust::device_vector<int> to(4, 1);
  const cuda::std::span<const int> borrowed(thrust::raw_pointer_cast(from.data()), from.size());
  cuguard::launch(add, {cuguard::over(4)}, from, to, thrust_shift);
  cuguard::launch(add, {cuguard::over(4)}, borrowed, {to.data(), 4}, 0);
  cuguard::launch(add_converting, {cuguard::grid(1), cuguard::block(1)}, borrowed, {to, 2, 2}, span_shift);
  if (const cuguard::result waited = CUGUARD_TRY(cudaDeviceSynchronize()); !waited) {
    std::printf("%s:%s, index %s\n", waited.error().fact("file").c_str(), waited.error().fact("line").c_str(),
                waited.error().fact("index").c_str());
    std::exit(2);  // Thrust's destructors would abort
  }
  cuguard::pinned_buffer<int> result(4);
  result.copy_from(to);
  EXPECT(result[0] == 21 && result[3] == 31);
}

int main(int argc, char** argv) {
  return run_guarded(argc, argv,
                     {{"thrust", [] { sum(1, 0); }}, {"span", [] { sum(0, 1); }}, {"healthy", [] { sum(0, 0); }}});
}
