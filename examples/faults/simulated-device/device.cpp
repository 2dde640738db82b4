#include "device.hpp"

#include <atomic>
#include <cstdint>
#include <cstring>
#include <mutex>
#include <vector>

namespace simulated {
void healthy(int) {}
void faulting(int*) {}
cudaError_t fault = cudaErrorIllegalAddress;
bool has_watchdog = false;
int peer_memory[2];

namespace {
struct work {
  unsigned* mark;
  unsigned value;
  bool faults;
};

// A lock for each, so that the device orders nothing between threads that use different streams.
struct queue {
  std::mutex lock;
  std::vector<work> items;
} queues[16];
std::atomic<bool> is_lost{false};

cudaError_t state() { return is_lost.load(std::memory_order_relaxed) ? fault : cudaSuccess; }
std::uintptr_t number_of(cudaStream_t handle) { return reinterpret_cast<std::uintptr_t>(handle) >> 8; }

cudaError_t add(cudaStream_t to, work item) {
  const std::lock_guard<std::mutex> held(queues[number_of(to)].lock);
  queues[number_of(to)].items.push_back(item);
  return state();
}

cudaError_t drain(queue& from) {
  const std::lock_guard<std::mutex> held(from.lock);
  for (const work& item : from.items) {
    if (item.faults) is_lost.store(true, std::memory_order_relaxed);
    if (item.mark && !state()) __atomic_store_n(item.mark, item.value, __ATOMIC_RELAXED);
  }
  from.items.clear();
  return state();
}

int current_device(int* device) { return *device = 0; }
int is_capturing(cudaStream_t, cudaStreamCaptureStatus* status) {
  return *status = cudaStreamCaptureStatusNone, state();
}
int stream_id(cudaStream_t handle, unsigned long long* id) { return *id = 1 + number_of(handle), state(); }
int set_words(unsigned* mark, unsigned value, std::size_t, cudaStream_t to) { return add(to, {mark, value, false}); }

cudaError_t find_function(const char* name, void** function) {
  if (!std::strcmp(name, "cuCtxGetDevice")) *function = reinterpret_cast<void*>(current_device);
  if (!std::strcmp(name, "cuStreamIsCapturing")) *function = reinterpret_cast<void*>(is_capturing);
  if (!std::strcmp(name, "cuStreamGetId")) *function = reinterpret_cast<void*>(stream_id);
  if (!std::strcmp(name, "cuMemsetD32Async")) *function = reinterpret_cast<void*>(set_words);
  return cudaSuccess;
}
}  // namespace

cudaStream_t stream(int number) { return reinterpret_cast<cudaStream_t>(static_cast<std::uintptr_t>(number) << 8); }

extern "C" {
cudaError_t __wrap_cudaGetDriverEntryPoint(const char* name, void** function) { return find_function(name, function); }
cudaError_t __wrap_cudaGetDriverEntryPointByVersion(const char* name, void** function) {
  return find_function(name, function);
}
cudaError_t __wrap_cudaGetLastError() { return cudaSuccess; }
cudaError_t __wrap_cudaPeekAtLastError() { return cudaSuccess; }
cudaError_t __wrap_cudaThreadExchangeStreamCaptureMode() { return cudaSuccess; }
cudaError_t __wrap_cudaStreamIsCapturing() { return state(); }
cudaError_t __wrap_cudaGetDevice(int* device) { return *device = 0, cudaSuccess; }
cudaError_t __wrap_cudaStreamSynchronize(cudaStream_t handle) { return drain(queues[number_of(handle)]); }

cudaError_t __wrap_cudaDeviceSynchronize() {
  for (queue& each : queues) drain(each);
  return state();
}

cudaError_t __wrap_cudaLaunchKernel(const void* kernel, dim3, dim3, void**, std::size_t, cudaStream_t to) {
  return add(to, {nullptr, 0, kernel == reinterpret_cast<const void*>(faulting)});
}

cudaError_t __wrap_cudaFuncGetName(const char** name, const void* kernel) {
  *name = kernel == reinterpret_cast<const void*>(faulting) ? "_ZN9simulated8faultingEPi" : "_ZN9simulated7healthyEi";
  return cudaSuccess;
}

cudaError_t __wrap_cudaDeviceGetAttribute(int* value, cudaDeviceAttr attribute) {
  *value = attribute == cudaDevAttrKernelExecTimeout && has_watchdog;
  return cudaSuccess;
}

cudaError_t __wrap_cudaPointerGetAttributes(cudaPointerAttributes* found, void* pointer) {
  const bool is_peers = pointer == peer_memory || pointer == peer_memory + 1;
  found->type = is_peers ? cudaMemoryTypeDevice : cudaMemoryTypeHost;
  found->device = is_peers;
  found->devicePointer = pointer == peer_memory + 1 ? nullptr : pointer;
  return cudaSuccess;
}
}

}  // namespace simulated
