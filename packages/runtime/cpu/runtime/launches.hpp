// Registers kernels, and checks a launch against the device's limits before running it.
#pragma once

#include <cstddef>
#include <type_traits>
#include <utility>

#include "../threads/scheduler.hpp"
#include "device.hpp"

CUDA_ON_CPU_BEGIN

// Unpacks a launch's array of argument pointers, and calls start_threads with the kernel's real type.
template <class... Parameters, std::size_t... Index>
void call_with(const void* kernel, [[maybe_unused]] void** arguments, std::index_sequence<Index...>) {
  start_threads(reinterpret_cast<void (*)(Parameters...)>(const_cast<void*>(kernel)),
                *static_cast<std::remove_reference_t<Parameters>*>(arguments[Index])...);
}

// Registers a kernel and how to call it, and returns its address, by which the runtime knows it from now on.
template <class... Parameters>
const void* register_kernel(void (*kernel)(Parameters...)) noexcept {
  static_assert((0 + ... + sizeof(Parameters)) <= most_parameter_bytes,
                "a kernel's parameters may take 32,764 bytes at most");
  const auto address = reinterpret_cast<const void*>(kernel);
  (void)quiet_call(describes, nullptr, [=] {
    if (!address) return cudaErrorInvalidDeviceFunction;
    device.kernels.enter(address).start_threads = [](const void* function, void** arguments) {
      call_with<Parameters...>(function, arguments, std::index_sequence_for<Parameters...>());
    };
    return cudaSuccess;
  });
  return address;
}

// A stream_call whose body is given the kernel_info of the kernel at `address`.
template <class Body>
cudaError_t kernel_call(call_kind kind, const void* address, cudaStream_t stream, Body body) noexcept {
  return stream_call(kind, stream,
                     [&] { return address ? body(device.kernels.enter(address)) : cudaErrorInvalidDeviceFunction; });
}

// The most dynamic shared memory that a launch of the kernel may ask for.
inline std::size_t dynamic_limit(const kernel_info& kernel) noexcept {
  if (kernel.opted_in_bytes >= 0) return static_cast<std::size_t>(kernel.opted_in_bytes);
  return kernel.static_bytes < usual_shared_bytes ? usual_shared_bytes - kernel.static_bytes : 0;
}

inline bool is_within(dim3 shape, uint3 largest) noexcept {
  return shape.x - 1 < largest.x && shape.y - 1 < largest.y && shape.z - 1 < largest.z;
}

inline cudaError_t launch(const void* address, dim3 blocks, dim3 threads, void** arguments, std::size_t shared_bytes,
                          cudaStream_t stream) noexcept {
  return kernel_call(queues, address, stream, [&](const kernel_info& kernel) {
    if (!kernel.start_threads) return cudaErrorInvalidDeviceFunction;
    if (!is_within(blocks, largest_grid) || !is_within(threads, largest_block) ||
        threads.x * threads.y * threads.z > most_threads || kernel.static_bytes > usual_shared_bytes ||
        shared_bytes > dynamic_limit(kernel)) {
      return cudaErrorInvalidValue;
    }
    return run_grid(kernel, blocks, threads, arguments, shared_bytes) ? cudaSuccess : cudaErrorMemoryAllocation;
  });
}

namespace api {

template <class Kernel>
cudaError_t cudaFuncGetAttributes(cudaFuncAttributes* result, Kernel* function) noexcept {
  return kernel_call(asks, reinterpret_cast<const void*>(function), nullptr, [=](const kernel_info& kernel) {
    return set_result(result, cudaFuncAttributes{kernel.static_bytes, static_cast<int>(dynamic_limit(kernel)),
                                                 most_threads, 0, 0, 0, 0});
  });
}

template <class Kernel>
cudaError_t cudaFuncSetAttribute(Kernel* function, cudaFuncAttribute which, int value) noexcept {
  return kernel_call(asks, reinterpret_cast<const void*>(function), nullptr, [=](kernel_info& kernel) {
    if (which != cudaFuncAttributeMaxDynamicSharedMemorySize) return cudaSuccess;
    if (value < 0 || kernel.static_bytes + static_cast<std::size_t>(value) > most_shared_bytes)
      return cudaErrorInvalidValue;
    kernel.opted_in_bytes = value;
    return cudaSuccess;
  });
}

}  // namespace api
CUDA_ON_CPU_END
