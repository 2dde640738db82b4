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
bool has_one_address = true;
int allocated_as_pinned[1];
thread_local std::uintptr_t last_token = 0;
void guarded(cuguard::span<int>) {}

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

// Each device has one context. This is a stack of the current ones.
char contexts[2];
thread_local std::vector<int> current{0};
int device_of(const void* context) {
  return context ? static_cast<int>(static_cast<const char*>(context) - contexts) : current.back();
}

int current_device(int* device) { return *device = current.back(), 0; }
int current_context(void** context) { return *context = contexts + current.back(), 0; }
int context_id(void* context, unsigned long long* id) { return *id = 1 + device_of(context), state(); }
int push_context(void* context) { return current.push_back(device_of(context)), 0; }
int pop_context(void**) { return current.pop_back(), 0; }
int stream_context(cudaStream_t handle, void** context) {
  return *context = contexts + (handle == stream(stream_of_device_1)), state();
}
int stream_flags(cudaStream_t, unsigned* flags) { return *flags = cudaStreamDefault, state(); }
int is_capturing(cudaStream_t, cudaStreamCaptureStatus* status) {
  return *status = cudaStreamCaptureStatusNone, state();
}
int stream_id(cudaStream_t handle, unsigned long long* id) { return *id = 1 + number_of(handle), state(); }
int set_words(unsigned* mark, unsigned value, std::size_t, cudaStream_t to) { return add(to, {mark, value, false}); }

cudaError_t find_function(const char* name, void** function) {
  const auto offer = [&](const char* its_name, auto* own) {
    if (!std::strcmp(name, its_name)) *function = reinterpret_cast<void*>(own);
  };
  offer("cuGetProcAddress", find_function);
  offer("cuCtxGetDevice", current_device);
  offer("cuCtxGetCurrent", current_context);
  offer("cuCtxGetId", context_id);
  offer("cuCtxPushCurrent", push_context);
  offer("cuCtxPopCurrent", pop_context);
  offer("cuStreamGetCtx", stream_context);
  offer("cuStreamGetFlags", stream_flags);
  offer("cuStreamIsCapturing", is_capturing);
  offer("cuStreamGetId", stream_id);
  offer("cuMemsetD32Async", set_words);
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
  for (queue& each : queues) {
    if (&each != queues + stream_of_device_1) drain(each);
  }
  return state();
}

cudaError_t __wrap_cudaLaunchKernel(const void* kernel, dim3, dim3, void** arguments, std::size_t, cudaStream_t to) {
  if (kernel == reinterpret_cast<const void*>(guarded))
    last_token = cuguard::detail::view_access::token(*static_cast<cuguard::span<int>*>(arguments[0]));
  return add(to, {nullptr, 0, kernel == reinterpret_cast<const void*>(faulting)});
}

cudaError_t __wrap_cudaFuncGetName(const char** name, const void* kernel) {
  *name = kernel == reinterpret_cast<const void*>(faulting) ? "_ZN9simulated8faultingEPi" : "_ZN9simulated7healthyEi";
  return cudaSuccess;
}

cudaError_t __wrap_cudaDeviceGetAttribute(int* value, cudaDeviceAttr attribute) {
  *value = attribute == cudaDevAttrKernelExecTimeout
               ? has_watchdog
               : attribute == cudaDevAttrCanUseHostPointerForRegisteredMem && has_one_address;
  return cudaSuccess;
}

cudaError_t __wrap_cudaGetDeviceCount(int* count) { return *count = 2, cudaSuccess; }
cudaError_t __wrap_cudaMalloc(void** memory) { return *memory = peer_memory, cudaSuccess; }
cudaError_t __wrap_cudaFree() { return cudaSuccess; }
cudaError_t __wrap_cudaMallocHost(void** memory) { return *memory = allocated_as_pinned, cudaSuccess; }
cudaError_t __wrap_cudaFreeHost() { return cudaSuccess; }
cudaError_t __wrap_cudaHostRegister() { return cudaSuccess; }
cudaError_t __wrap_cudaHostUnregister() { return cudaSuccess; }

cudaError_t __wrap_cudaPointerGetAttributes(cudaPointerAttributes* found, void* pointer) {
  const bool is_peers = pointer == peer_memory || pointer == peer_memory + 1;
  found->type = is_peers ? cudaMemoryTypeDevice : cudaMemoryTypeHost;
  found->device = is_peers;
  found->devicePointer = pointer == peer_memory + 1 ? nullptr : pointer;
  return cudaSuccess;
}
}

}  // namespace simulated
