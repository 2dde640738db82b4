// Copies and fills. They refuse what CUDA refuses: a device pointer that is not one, or a range beyond its allocation.
#pragma once

#include <cstddef>
#include <cstring>
#include <type_traits>

#include "memory.hpp"

CUDA_ON_CPU_BEGIN

// `height` rows of `width` bytes.
struct area {
  std::size_t width, height;
};

// Whether one side of a copy is valid. In memory that the runtime knows, the area must fit its allocation. Any other
// address passes only if it is not null and need not be on the device.
inline bool can_reach(const void* start, std::size_t pitch, area size, bool is_on_device) noexcept {
  const memory_region* const region = device.memory.find({start});
  if (!region) return start && !is_on_device;
  const auto rest = static_cast<std::size_t>(static_cast<const char*>(region->start) + region->bytes -
                                             static_cast<const char*>(start));
  return size.width <= rest && size.height - 1 <= (rest - size.width) / pitch;
}

inline cudaError_t copy(call_kind how, cudaStream_t stream, void* to, std::size_t to_pitch, const void* from,
                        std::size_t from_pitch, area size, cudaMemcpyKind kind) noexcept {
  return stream_call(how, stream, [=] {
    if (kind > cudaMemcpyDefault) return cudaErrorInvalidMemcpyDirection;
    if (size.width == 0 || size.height == 0) return cudaSuccess;
    if (size.width > to_pitch || size.width > from_pitch) return cudaErrorInvalidPitchValue;
    const bool is_within = kind == cudaMemcpyDeviceToDevice;
    if (!can_reach(to, to_pitch, size, is_within || kind == cudaMemcpyHostToDevice) ||
        !can_reach(from, from_pitch, size, is_within || kind == cudaMemcpyDeviceToHost)) {
      return cudaErrorInvalidValue;
    }
    for (std::size_t row = 0; row < size.height; ++row)
      std::memmove(static_cast<char*>(to) + row * to_pitch, static_cast<const char*>(from) + row * from_pitch,
                   size.width);
    return cudaSuccess;
  });
}

// Registers a __device__ or __constant__ variable as device memory, and returns its address. Such a variable is an
// ordinary one until it is first passed as a symbol. Returns null for a temporary, such as the variable's address,
// which is no symbol on a GPU either.
template <class Symbol>
char* enter_symbol(Symbol&& symbol) noexcept {
  static_assert(!std::is_same_v<std::decay_t<Symbol>, const void*>,
                "with -DCUGUARD_CPU, a symbol is the variable itself");
  if (!std::is_lvalue_reference_v<Symbol>) return nullptr;
  char* const start = const_cast<char*>(&reinterpret_cast<const volatile char&>(symbol));
  (void)quiet_call(describes, nullptr, [&] {
    if (!device.memory.find({start, sizeof symbol}))
      device.memory.add({{start, sizeof symbol}, cudaMemoryTypeDevice, false});
    return cudaSuccess;
  });
  return start;
}

// Checks that the range lies inside the symbol, and calls `copy` with the range's address.
template <class Symbol, class Copy>
cudaError_t with_symbol(Symbol&& symbol, std::size_t bytes, std::size_t offset, Copy copy) noexcept {
  char* const start = enter_symbol(static_cast<Symbol&&>(symbol));
  if (!start) return last_error = cudaErrorInvalidSymbol;
  if (offset > sizeof symbol || bytes > sizeof symbol - offset) return last_error = cudaErrorInvalidValue;
  return copy(start + offset);
}

// Whether a symbol is in a writable segment of a module. A string literal with the variable's name, for example, is
// not.
inline bool is_writable_symbol(const char* symbol) noexcept { return os::file_of(symbol).is_writable; }

namespace api {

inline cudaError_t cudaMemcpy2DAsync(void* to, std::size_t to_pitch, const void* from, std::size_t from_pitch,
                                     std::size_t width, std::size_t height, cudaMemcpyKind kind,
                                     cudaStream_t stream = nullptr) noexcept {
  return copy(queues, stream, to, to_pitch, from, from_pitch, {width, height}, kind);
}

inline cudaError_t cudaMemcpy2D(void* to, std::size_t to_pitch, const void* from, std::size_t from_pitch,
                                std::size_t width, std::size_t height, cudaMemcpyKind kind) noexcept {
  return copy(waits, nullptr, to, to_pitch, from, from_pitch, {width, height}, kind);
}

inline cudaError_t cudaMemcpyAsync(void* to, const void* from, std::size_t bytes, cudaMemcpyKind kind,
                                   cudaStream_t stream = nullptr) noexcept {
  return cudaMemcpy2DAsync(to, bytes, from, bytes, bytes, 1, kind, stream);
}

inline cudaError_t cudaMemcpy(void* to, const void* from, std::size_t bytes, cudaMemcpyKind kind) noexcept {
  return cudaMemcpy2D(to, bytes, from, bytes, bytes, 1, kind);
}

inline cudaError_t cudaMemset2DAsync(void* start, std::size_t pitch, int value, std::size_t width, std::size_t height,
                                     cudaStream_t stream = nullptr) noexcept {
  return stream_call(queues, stream, [=] {
    if (width == 0 || height == 0) return cudaSuccess;
    if (width > pitch || !can_reach(start, pitch, {width, height}, true)) return cudaErrorInvalidValue;
    for (std::size_t row = 0; row < height; ++row) std::memset(static_cast<char*>(start) + row * pitch, value, width);
    return cudaSuccess;
  });
}

inline cudaError_t cudaMemset2D(void* start, std::size_t pitch, int value, std::size_t width,
                                std::size_t height) noexcept {
  return cudaMemset2DAsync(start, pitch, value, width, height);
}

inline cudaError_t cudaMemsetAsync(void* start, int value, std::size_t bytes, cudaStream_t stream = nullptr) noexcept {
  return cudaMemset2DAsync(start, bytes, value, bytes, 1, stream);
}

inline cudaError_t cudaMemset(void* start, int value, std::size_t bytes) noexcept {
  return cudaMemsetAsync(start, value, bytes);
}

template <class Symbol>
cudaError_t cudaMemcpyToSymbolAsync(Symbol&& symbol, const void* from, std::size_t bytes, std::size_t offset = 0,
                                    cudaMemcpyKind kind = cudaMemcpyHostToDevice,
                                    cudaStream_t stream = nullptr) noexcept {
  return with_symbol(static_cast<Symbol&&>(symbol), bytes, offset, [=](char* to) {
    return is_writable_symbol(to) ? cudaMemcpyAsync(to, from, bytes, kind, stream)
                                  : last_error = cudaErrorInvalidSymbol;
  });
}

template <class Symbol>
cudaError_t cudaMemcpyToSymbol(Symbol&& symbol, const void* from, std::size_t bytes, std::size_t offset = 0,
                               cudaMemcpyKind kind = cudaMemcpyHostToDevice) noexcept {
  return with_symbol(static_cast<Symbol&&>(symbol), bytes, offset, [=](char* to) {
    return is_writable_symbol(to) ? cudaMemcpy(to, from, bytes, kind) : last_error = cudaErrorInvalidSymbol;
  });
}

template <class Symbol>
cudaError_t cudaMemcpyFromSymbolAsync(void* to, Symbol&& symbol, std::size_t bytes, std::size_t offset = 0,
                                      cudaMemcpyKind kind = cudaMemcpyDeviceToHost,
                                      cudaStream_t stream = nullptr) noexcept {
  return with_symbol(static_cast<Symbol&&>(symbol), bytes, offset,
                     [=](char* from) { return cudaMemcpyAsync(to, from, bytes, kind, stream); });
}

template <class Symbol>
cudaError_t cudaMemcpyFromSymbol(void* to, Symbol&& symbol, std::size_t bytes, std::size_t offset = 0,
                                 cudaMemcpyKind kind = cudaMemcpyDeviceToHost) noexcept {
  return with_symbol(static_cast<Symbol&&>(symbol), bytes, offset,
                     [=](char* from) { return cudaMemcpy(to, from, bytes, kind); });
}

template <class Symbol>
cudaError_t cudaGetSymbolAddress(void** result, Symbol&& symbol) noexcept {
  return with_symbol(static_cast<Symbol&&>(symbol), 0, 0,
                     [=](char* start) { return runtime_call(asks, [=] { return set_result(result, start); }); });
}

}  // namespace api
CUDA_ON_CPU_END
