#include <cuguard/api/nvml.hpp>

#include "guarded_scenario.hpp"

namespace checked = cuguard::checked;

nvmlReturn_t nvmlDeviceGetSupportedMemoryClocks(nvmlDevice_t, unsigned* count, unsigned*) {
  return std::exchange(*count, 2) < 2 ? NVML_ERROR_INSUFFICIENT_SIZE : NVML_SUCCESS;
}

nvmlReturn_t nvmlDeviceGetRunningProcessDetailList(nvmlDevice_t, nvmlProcessDetailList_t*) {
  return NVML_ERROR_INSUFFICIENT_SIZE;
}

nvmlReturn_t nvmlDeviceGetName(nvmlDevice_t, char*, unsigned) { return NVML_ERROR_INSUFFICIENT_SIZE; }

int main() {
  unsigned count = 0, clocks[2];
  EXPECT(checked::nvmlDeviceGetSupportedMemoryClocks(nullptr, &count, nullptr) == NVML_ERROR_INSUFFICIENT_SIZE);
  EXPECT(count == 2 && checked::nvmlDeviceGetSupportedMemoryClocks(nullptr, &count, clocks) == NVML_SUCCESS);
  nvmlProcessDetailList_t list{};
  EXPECT(checked::nvmlDeviceGetRunningProcessDetailList(nullptr, &list) == NVML_ERROR_INSUFFICIENT_SIZE);

  // A buffer that turns out too small is a failure: the caller would go on to read it.
  count = 1;
  error_from([&] { checked::nvmlDeviceGetSupportedMemoryClocks(nullptr, &count, clocks); });
  char name[1];
  error_from([&] { checked::nvmlDeviceGetName(nullptr, name, sizeof name); });
}
