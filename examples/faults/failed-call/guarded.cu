// A runtime call fails.
#include "guarded_scenario.hpp"

static void select_device(int device) {
  CUGUARD_CHECK(cudaSetDevice(device));  // @call
}

static void fields() {
  const cuguard::error failure = error_from([] { CUGUARD_CHECK(cudaSetDevice(99)); });
  EXPECT(failure.location().line == __LINE__ - 1 && std::strcmp(failure.location().file, __FILE__) == 0);
  EXPECT(failure.kind() == cuguard::error_kind::failed_call);
  EXPECT(failure.status() == cudaErrorInvalidDevice && failure.status() != cudaSuccess);
  EXPECT(failure.status().code == 101 && std::strcmp(failure.status().name, "cudaErrorInvalidDevice") == 0);
  EXPECT(failure.fact("call") == "cudaSetDevice(99)" && failure.fact("cal").empty() && failure.fact("index").empty());
  EXPECT(cudaGetLastError() == cudaSuccess);
}

static void check_status(int code) {
  const auto status = static_cast<cudaError_t>(code);
  CUGUARD_CHECK(status);  // @status
}

int main(int argc, char** argv) {
  return run_guarded(argc, argv,
                     {{"fault", [] { select_device(99); }},
                      {"healthy", [] { select_device(0); }},
                      {"fields", fields},
                      {"rare", [] { check_status(cudaErrorMapBufferObjectFailed); }},
                      {"unknown", [] { check_status(998); }},
                      {"fatal", [] { check_status(cudaErrorMisalignedAddress); }}});
}
