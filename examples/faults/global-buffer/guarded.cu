// Globals are destroyed after the runtime has shut down.
#include <cuguard/cuguard.cuh>
#include <optional>

#include "guarded_scenario.hpp"

// Constructed first and so destroyed last, where it proves that the runtime really had gone.
static struct late_call {
  bool wanted = false;
  ~late_call() {
    if (!wanted) return;
    const cuguard::error failure = error_from([] {
      CUGUARD_CHECK(cudaFree(nullptr));  // @late
    });
    std::puts(failure.what());
  }
} late;

static cuguard::device_buffer<float> device;
static cuguard::pinned_buffer<float> pinned;
static std::optional<cuguard::stream> stream;
static std::optional<cuguard::event> event;

static void fill_globals() {
  device = cuguard::device_buffer<float>(1000);
  pinned = cuguard::pinned_buffer<float>(1000);
  stream.emplace();
  event.emplace();
}

static void with_late_call() {
  fill_globals();
  late.wanted = true;
}

int main(int argc, char** argv) {
  return run_guarded(argc, argv, {{"globals", fill_globals}, {"late-call", with_late_call}});
}
