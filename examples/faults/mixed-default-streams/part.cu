// Compiled twice, once for each meaning of the null stream, under the name in PART.
#include <cuguard/cuguard.cuh>

static __global__ void nothing() {}

void PART(int form, cuguard::device_buffer<int>& to, const cuguard::device_buffer<int>& from) {
  if (form == 0) cuguard::launch(nothing, {cuguard::over(1)});
  if (form == 1) cuguard::launch(nothing, {cuguard::over(1), cudaStream_t{}});
  if (form == 2) to.copy_from_async(from, nullptr);
}
