// Built once for each policy. Each copy makes the same mistakes, in functions that are named after its policy.
#include <cuguard/api/runtime.hpp>
#include <cuguard/cuguard.cuh>

namespace POLICY {

void bad_call() {
  CUGUARD_CHECK(cudaErrorInvalidPitchValue);  // @call
}

// The buffer was made by a file with another policy.
void bad_index(cuguard::span<int> view) {
  view[view.size()] = 1;  // @index
}

void bad_count() {
  cuguard::device_buffer<int> buffer(-1);  // @count
}

}  // namespace POLICY
