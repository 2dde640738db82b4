// Stands in for libcuda.so.1. The environment says how it behaves:
//
//   STAND_IN_GPUS     for each GPU, ARCHITECTURE:WATCHDOG:MODE, with spaces between them
//   STAND_IN_VERSION  what cuDriverGetVersion gives
//   STAND_IN_INIT     the status of cuInit, or "hang" or "crash"
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static struct {
  int architecture, watchdog, mode;
} gpus[8];
static int count, first;

int cuDriverGetVersion(int* version) {
  *version = atoi(getenv("STAND_IN_VERSION"));
  return 0;
}

int cuInit(unsigned flags) {
  const char* const init = getenv("STAND_IN_INIT");
  if (strcmp(init, "hang") == 0) sleep(60);
  if (strcmp(init, "crash") == 0) raise(SIGKILL);
  if (flags != 0 || atoi(init) != 0) return flags != 0 ? 1 : atoi(init);

  for (const char* at = getenv("STAND_IN_GPUS"); at && *at && count < 8; at = strchr(at + 1, ' '), ++count) {
    sscanf(at, "%d:%d:%d", &gpus[count].architecture, &gpus[count].watchdog, &gpus[count].mode);
  }
  const char* const visible = getenv("CUDA_VISIBLE_DEVICES");
  if (visible) count = sscanf(visible, "%d", &first) == 1 && first >= 0 && first < count;
  return count == 0 ? 100 : 0;
}

int cuDeviceGetCount(int* result) {
  *result = count;
  return 0;
}

int cuDeviceGet(int* device, int index) {
  *device = first + index;
  return 0;
}

int cuDeviceGetName(char* name, int size, int device) {
  snprintf(name, (size_t)size, "Stand-in %d", gpus[device].architecture);
  return 0;
}

int cuDeviceTotalMem_v2(size_t* bytes, int device) {
  *bytes = (size_t)gpus[device].architecture << 30;
  return 0;
}

// A watchdog of -1 is one that the driver will not tell of.
int cuDeviceGetAttribute(int* value, int attribute, int device) {
  *value = -1;
  if (attribute == 17) *value = gpus[device].watchdog;
  if (attribute == 20) *value = gpus[device].mode;
  if (attribute == 75) *value = gpus[device].architecture / 10;
  if (attribute == 76) *value = gpus[device].architecture % 10;
  return *value < 0;
}
