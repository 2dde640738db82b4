// Code that knows nothing of cuguard makes a launch that is refused.
#include <cuguard/cuguard.cuh>

#include "device_time.cuh"
#include "guarded_scenario.hpp"

template <class T>
__global__ void legacy_kernel(T* out, T value = 5) {
  *out = value;
}

__global__ void wait_for(const volatile int* release) { spin_for(4'000'000, release); }

static void step(int threads, bool then_throw = false) {
  cuguard::stream stream;
  cuguard::device_buffer<int> out(1);
  cuguard::launch_scope scope(stream);  // @scope
  legacy_kernel<<<1, threads, 0, stream>>>(out.data());
  legacy_kernel<<<1, 1, 0, stream>>>(out.data());  // a healthy launch after it must not hide the refusal
  if (then_throw) throw std::runtime_error("the first error");
}

static void unwinding() {
  try {
    step(2048, true);
  } catch (const std::runtime_error& first) {
    std::puts(first.what());
  }
  EXPECT(cudaGetLastError() == cudaSuccess);
}

static void finished() {
  cuguard::launch_scope scope;
  legacy_kernel<int><<<1, 2048>>>(nullptr);
  EXPECT(error_from([&] { scope.finish(); }).kind() == cuguard::error_kind::refused_launch);
  legacy_kernel<int><<<1, 2048>>>(nullptr);  // the scope is over, so its destructor leaves this alone
}

// Had any of these launches waited for its kernel, the stream would be ready.
static void never_waits() {
  cuguard::stream stream;
  cuguard::pinned_buffer<int> release(1);
  release[0] = 0;
  {
    cuguard::launch_scope scope(stream);
    cuguard::launch(wait_for, {cuguard::over(1), stream}, release.data());
    CUGUARD_LAUNCH(wait_for<<<1, 1, 0, stream>>>(release.data()));
  }
  EXPECT(!stream.ready());
  release[0] = 1;
  stream.synchronize();
}

static void healthy() {
  step(1024);
  cuguard::pinned_buffer<int> out(2);
  int evaluations = 0;
  // clang-format off
  if (evaluations == 0)
    CUGUARD_LAUNCH(legacy_kernel<<<1, 1>>>(out.data() + evaluations++));  // deduction, and a default argument
  else
    evaluations = -1;
  // clang-format on
  cuguard::launch(legacy_kernel<int>, cuguard::over(1), out.data() + 1, short{6});
  CUGUARD_CHECK(cudaDeviceSynchronize());
  EXPECT(evaluations == 1 && out[0] == 5 && out[1] == 6);
}

int main(int argc, char** argv) {
  return run_guarded(argc, argv,
                     {{"refused", [] { step(2048); }},
                      {"unwinding", unwinding},
                      {"finished", finished},
                      {"never-waits", never_waits},
                      {"healthy", healthy}});
}
