// A device for what one GPU cannot show, and for testing the launch record where there is none. The linker sends
// cuguard's calls of the runtime here.
#pragma once

#include <cuda_runtime_api.h>

namespace simulated {

// Work runs when its stream is waited for. A launch of `faulting` loses the context, with the status `fault`.
void healthy(int value);
void faulting(int* pointer);

extern cudaError_t fault;
extern bool has_watchdog;
extern int peer_memory[2];  // on device 1; the first can be reached from device 0

cudaStream_t stream(int number);

}  // namespace simulated
