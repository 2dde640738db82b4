// For the CUDA calls that cuguard makes for itself, which the program must not notice.
#pragma once

#include <cstddef>
#include <cstdint>

#include "config.hpp"

CUGUARD_DETAIL_BEGIN
namespace detail {

// During its life, this thread's calls invalidate no capture that they are not part of, and leave no error pending
// unless one was already.
class own_calls {
 public:
  CUGUARD_DETAIL_COLD own_calls() noexcept : pending_(cudaPeekAtLastError()) {
    (void)cudaThreadExchangeStreamCaptureMode(&mode_);
  }
  own_calls(const own_calls&) = delete;

  CUGUARD_DETAIL_COLD ~own_calls() {
    (void)cudaThreadExchangeStreamCaptureMode(&mode_);
    if (pending_ == cudaSuccess) (void)cudaGetLastError();
  }

 private:
  cudaError_t pending_;
  cudaStreamCaptureMode mode_ = cudaStreamCaptureModeRelaxed;
};

CUGUARD_DETAIL_COLD std::uintptr_t device_address(const void* host) noexcept {
  cudaPointerAttributes attributes{};
  const bool pinned =
      cudaPointerGetAttributes(&attributes, host) == cudaSuccess && attributes.type == cudaMemoryTypeHost;
  return pinned ? reinterpret_cast<std::uintptr_t>(attributes.devicePointer) : 0;
}

// Makes host memory writable by every device, unless it is already, and gives its address there. 0 on failure.
CUGUARD_DETAIL_COLD std::uintptr_t pin(void* memory, std::size_t bytes) noexcept {
  const own_calls unnoticed;
  if (const std::uintptr_t address = device_address(memory)) return address;
  (void)cudaHostRegister(memory, bytes, cudaHostRegisterMapped | cudaHostRegisterPortable);
  return device_address(memory);  // also right if another thread got there first
}

}  // namespace detail
CUGUARD_DETAIL_END
