// A destructor's own call fails.
#include <cuguard/cuguard.cuh>

#include "guarded_scenario.hpp"

__global__ void store(int* target) { *target = 1; }

static void unwinding(bool double_free) {
  cuguard::device_buffer<int> buffer(8);  // @freed_twice
  if (double_free) CUGUARD_CHECK(cudaFree(buffer.data()));
  CUGUARD_CHECK(cudaSetDevice(99));  // @first
}

static void after_fault(bool wild, bool synchronize) {
  cuguard::stream stream;
  cuguard::event event;
  cuguard::pinned_buffer<int> pinned(8);
  cuguard::device_buffer<int> older(8);
  cuguard::device_buffer<int> newest(8);  // @newest
  cuguard::launch(store, {cuguard::over(1), stream}, wild ? nullptr : newest.data());
  if (synchronize) stream.synchronize();  // @synchronize
}

// Checks its own release by throwing, as thrust::device_vector does.
struct foreign_owner {
  ~foreign_owner() noexcept(false) {
    if (cudaFree(nullptr) != cudaSuccess) throw std::runtime_error("free failed");
  }
};

static void beside_foreign_owner(bool wild) {
  foreign_owner foreign;
  after_fault(wild, true);
}

static void with_error_pending() {
  {
    cuguard::device_buffer<int> buffer(8);  // @overwrites
    CUGUARD_CHECK(cudaFree(buffer.data()));
    (void)cudaSetDevice(99);
  }
  EXPECT(cudaGetLastError() == cudaSuccess);
}

int main(int argc, char** argv) {
  return run_guarded(argc, argv,
                     {{"unwinding", [] { unwinding(true); }},
                      {"unwinding-twin", [] { unwinding(false); }},
                      {"after-fault", [] { after_fault(true, true); }},
                      {"first-to-notice", [] { after_fault(true, false); }},
                      {"foreign", [] { beside_foreign_owner(true); }},
                      {"pending", with_error_pending},
                      {"healthy", [] { beside_foreign_owner(false); }}});
}
