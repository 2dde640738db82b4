// A library that knows nothing of cuguard, and has its own copy of cudart.
static __global__ void nothing() {}

extern "C" void launch_in_library(int threads) { nothing<<<1, threads>>>(); }
