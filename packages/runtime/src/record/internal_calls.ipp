// Helpers for the CUDA calls that cuguard makes for itself, which the program must not notice.
#pragma once

#include <cuguard/detail/os/run_interface.h>
#include <cstddef>
#include <cstdint>
#include <cstring>

CUGUARD_DETAIL_COLD_BEGIN

// Hides this thread's CUDA calls during this object's life. They invalidate no capture that they are not part of, and
// leave no error pending unless one already was.
class internal_calls {
 public:
  internal_calls() noexcept : pending_(cudaPeekAtLastError()) { (void)cudaThreadExchangeStreamCaptureMode(&mode_); }
  internal_calls(const internal_calls&) = delete;

  ~internal_calls() {
    (void)cudaThreadExchangeStreamCaptureMode(&mode_);
    const cudaError_t own = pending_ == cudaSuccess ? cudaGetLastError() : cudaSuccess;
    if (own != cudaSuccess) cuguard_detail_mark_handled("runtime", own);
  }

 private:
  cudaError_t pending_;
  cudaStreamCaptureMode mode_ = cudaStreamCaptureModeRelaxed;
};

// Sets the function pointer at `pointer` to the driver's function, as that version of CUDA declares it. Returns false
// if the driver lacks it.
inline bool find_in_driver(const char* name, void* pointer, unsigned version = 12000) noexcept {
  void* function = nullptr;
#if CUDART_VERSION >= 13000 || !CUGUARD_DETAIL_HAS_GPU
  (void)cudaGetDriverEntryPointByVersion(name, &function, version, cudaEnableLegacyStream, nullptr);
#else
  // The runtime takes a version only from 12.5 on, and this module may be loaded beside any 12.x runtime.
  void* find = nullptr;
  (void)cudaGetDriverEntryPoint("cuGetProcAddress", &find, cudaEnableLegacyStream, nullptr);
  using finder = int (*)(const char*, void**, unsigned, unsigned long long, void*);
  if (find) reinterpret_cast<finder>(find)(name, &function, version, cudaEnableLegacyStream, nullptr);
#endif
  std::memcpy(pointer, &function, sizeof function);
  return function != nullptr;
}

// Waits for the whole device. cudaDeviceSynchronize would invalidate every capture in the process; cudaFree does not.
inline cudaError_t drain_device() noexcept {
  const internal_calls internal;
  // The first call keeps one small allocation for good. That makes each later one twenty times cheaper.
  static bool is_kept = false;
  void* memory = nullptr;
  if (!__atomic_exchange_n(&is_kept, true, __ATOMIC_RELAXED)) (void)cudaMalloc(&memory, 1);
  const cudaError_t code = cudaMalloc(&memory, 1);
  return code == cudaSuccess ? cudaFree(memory) : code;
}

// Returns the device's address for pinned host memory, or 0 if the memory is not pinned.
inline std::uintptr_t device_address(const void* host) noexcept {
  cudaPointerAttributes attributes{};
  const bool pinned =
      cudaPointerGetAttributes(&attributes, host) == cudaSuccess && attributes.type == cudaMemoryTypeHost;
  return pinned ? reinterpret_cast<std::uintptr_t>(attributes.devicePointer) : 0;
}

// Makes host memory writable by every device, unless it already is, and returns its address there, or 0 on failure. The
// memory stays pinned until the current context ends.
inline std::uintptr_t pin(void* memory, std::size_t bytes) noexcept {
  const internal_calls internal;
  if (const std::uintptr_t address = device_address(memory)) return address;
  (void)cudaHostRegister(memory, bytes, cudaHostRegisterMapped | cudaHostRegisterPortable);
  return device_address(memory);  // also right if another thread got there first
}

CUGUARD_DETAIL_COLD_END
