// A device for what one GPU cannot show, and for testing the launch record where there is none. The linker sends
// cuguard's calls of the runtime here.
#pragma once

#include <cstdint>
#include <cuguard/cuguard.cuh>

namespace simulated {

// Work runs when its stream is waited for. A launch of `faulting` loses the context, with the status `fault`.
void healthy(int value);
void faulting(int* pointer);
void guarded(cuguard::span<int> values);

extern cudaError_t fault;
extern bool has_watchdog;
extern int peer_memory[2];  // on device 1; the first can be reached from device 0

extern bool has_one_address;                    // registered memory has the same address for the host and for kernels
extern int allocated_as_pinned[1];              // what cudaMallocHost gives
extern thread_local std::uintptr_t last_token;  // of the view that `guarded` was last given

// The current device is always 0, and so is that of every other stream.
constexpr int stream_of_device_1 = 15;
cudaStream_t stream(int number);

}  // namespace simulated
