// An int cannot count the elements of an array above 2^31. The same kernel with a 64-bit index is the healthy twin.
#include <cuguard/cuguard.cuh>

#include "guarded_scenario.hpp"

template <class Index>
__global__ void fill(cuguard::span<char> values) {
  const auto i = static_cast<Index>(std::size_t{blockIdx.x} * blockDim.x + threadIdx.x);
  if (i < static_cast<long long>(values.size())) values[i] = 7;  // @fill
}

template <class Index>
static void fill_large() {
  cuguard::device_buffer<char> values((std::size_t{1} << 31) + 1);
  CUGUARD_CHECK(cudaMemset(values.data(), 0, values.size()));
  cuguard::launch(fill<Index>, {cuguard::over(values.size()), cuguard::block(1024)}, values);  // @launch
  cuguard::pinned_buffer<char> last(1);
  last.copy_from(values.view().subspan(values.size() - 1));  // @wait
  EXPECT(last[0] == 7);
}

int main(int argc, char** argv) {
  return run_guarded(argc, argv, {{"int", fill_large<int>}, {"healthy", fill_large<long long>}});
}
