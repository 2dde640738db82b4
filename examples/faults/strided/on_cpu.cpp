// The same programs on the CPU backend.
#define CUGUARD_CPU
#include "guarded.cu"
