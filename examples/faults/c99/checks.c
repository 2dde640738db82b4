// The checks in C.
#include <cuguard/api/driver.h>
#include <cuguard/check.h>
#include <string.h>

#define EXPECT(condition) ((condition) ? (void)0 : (printf("line %d: expected %s\n", __LINE__, #condition), exit(9)))

void cuguard_on_failure(const cuguard_result* failure) {
  printf("handled %s from the %s at %s:%d\n", failure->name, failure->library, failure->file, failure->line);
  exit(3);
}

static int evaluations = 0;

static CUresult driver_gives(CUresult status) {
  ++evaluations;
  return status;
}

static void select_device(int device) {
  if (device >= 0)
    CUGUARD_CHECK(cudaSetDevice(device));  // @runtime
  else
    exit(9);
}

static void forms(void) {
  cuguard_result result = CUGUARD_TRY(driver_gives(CUDA_ERROR_NOT_FOUND));  // @try
  EXPECT(result.code == 500 && !result.fatal && strcmp(result.library, "driver") == 0);
  cuguard_print(&result, stdout);
  result = CUGUARD_TRY(driver_gives(CUDA_SUCCESS));
  cuguard_print(&result, stdout);
  EXPECT(CUGUARD_CHECK_ALLOW(CUDA_ERROR_NOT_READY, driver_gives(CUDA_ERROR_NOT_READY)) == CUDA_ERROR_NOT_READY);
  CUGUARD_CHECK(driver_gives(CUDA_SUCCESS));
  EXPECT(result.code == 0 && evaluations == 4);
}

static void fatal(CUresult status) {
  CUGUARD_CHECK_ALLOW(CUDA_ERROR_ASSERT, status);  // @fatal
}

static void settled(void) {
  const cuguard_result result = CUGUARD_TRY(cudaSetDevice(99));
  EXPECT(result.code == cudaErrorInvalidDevice && cudaGetLastError() == cudaSuccess);
}

int main(int argc, char** argv) {
  const char* scenario = argc == 2 ? argv[1] : "";
  if (strcmp(scenario, "fault") == 0) select_device(99);
  if (strcmp(scenario, "healthy") == 0) select_device(0);
  if (strcmp(scenario, "forms") == 0) forms();
  if (strcmp(scenario, "fatal") == 0) fatal(CUDA_ERROR_ASSERT);
  if (strcmp(scenario, "settled") == 0) settled();
  puts("finished");
  return 0;
}
