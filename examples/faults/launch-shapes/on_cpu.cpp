// The same programs on the CPU backend, where the guards skip.
#define CUGUARD_CPU
#define CUGUARD_GUARDS skip
#include "main.cu"
