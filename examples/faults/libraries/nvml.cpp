#include <cuguard/api/nvml.hpp>

#include "library_scenario.hpp"

namespace checked = cuguard::checked;

static void body(mistake made) {
  checked::nvmlInit();
  nvmlDevice_t device = nullptr;
  if (made == mistake::in_wrapper) checked::nvmlDeviceGetHandleByIndex(99, &device);      // @nvml_wrapper
  if (made == mistake::in_macro) CUGUARD_CHECK(nvmlDeviceGetHandleByIndex(99, &device));  // @nvml_macro
  checked::nvmlDeviceGetHandleByIndex(0, &device);
  nvmlMemory_t memory{};
  checked::nvmlDeviceGetMemoryInfo(device, &memory);
  EXPECT(memory.total > 0);
  unsigned clocks = 0;
  EXPECT(checked::nvmlDeviceGetSupportedMemoryClocks(device, &clocks, nullptr) == NVML_ERROR_INSUFFICIENT_SIZE &&
         clocks > 0);
  checked::nvmlShutdown();
}

int main(int argc, char** argv) { return run_library<body>(argc, argv); }
