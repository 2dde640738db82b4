// The checked expression has side effects, has template commas, or is the body of an unbraced `if`.
#include "guarded_scenario.hpp"

static int calls = 0;

template <class First, class Second>
static cudaError_t counted(cudaError_t status) {
  ++calls;
  return status;
}

static void unbraced(bool taken) {
  // clang-format off
  if (taken)
    CUGUARD_CHECK(counted<int, float>(cudaSuccess));
  else
    calls += 100;
  // clang-format on
}

static void healthy() {
  unbraced(true);
  EXPECT(calls == 1);
  unbraced(false);
  EXPECT(calls == 101);
  const cudaError_t status = CUGUARD_CHECK_ALLOW(cudaErrorNotReady, counted<int, float>(cudaErrorNotReady));
  EXPECT(status == cudaErrorNotReady && calls == 102);
}

static void fault() {
  const cuguard::error failure = error_from([] {
    CUGUARD_CHECK(counted<int, float>(calls % 2 ? cudaSuccess : cudaErrorInvalidValue));  // @call
  });
  std::printf("%s\nevaluated %d time\n", failure.what(), calls);
}

int main(int argc, char** argv) { return run_guarded(argc, argv, {{"fault", fault}, {"healthy", healthy}}); }
