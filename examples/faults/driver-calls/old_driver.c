/* As much of a driver for CUDA 11.4 as the runtime looks at before it gives up. */
int cuInit(unsigned flags) {
  (void)flags;
  return 0;
}

int cuDriverGetVersion(int* version) {
  *version = 11040;
  return 0;
}
