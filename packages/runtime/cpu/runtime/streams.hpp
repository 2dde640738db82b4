// Streams and events. Work runs as it is queued, so a stream is only a handle, and an event only a timestamp.
#pragma once

#include "device.hpp"

CUDA_ON_CPU_BEGIN

// Returns a handle that has never been used before.
template <class Handle>
Handle new_handle() noexcept {
  return reinterpret_cast<Handle>(++device.handles * 16);
}

inline cudaError_t valid_if(bool is_known) noexcept { return is_known ? cudaSuccess : cudaErrorInvalidResourceHandle; }

namespace api {

inline cudaError_t cudaStreamCreateWithPriority(cudaStream_t* result, unsigned flags, int) noexcept {
  return runtime_call(asks, [=] {
    if (!result || flags > cudaStreamNonBlocking) return cudaErrorInvalidValue;
    device.streams.add({* result = new_handle<cudaStream_t>()});
    return cudaSuccess;
  });
}

inline cudaError_t cudaStreamCreateWithFlags(cudaStream_t* result, unsigned flags) noexcept {
  return cudaStreamCreateWithPriority(result, flags, 0);
}

inline cudaError_t cudaStreamCreate(cudaStream_t* result) noexcept {
  return cudaStreamCreateWithFlags(result, cudaStreamDefault);
}

inline cudaError_t cudaStreamDestroy(cudaStream_t stream) noexcept {
  return runtime_call(asks, [=] { return valid_if(device.streams.remove(device.streams.find({stream}))); });
}

inline cudaError_t cudaStreamSynchronize(cudaStream_t stream) noexcept { return stream_call(waits, stream, succeed); }
inline cudaError_t cudaStreamQuery(cudaStream_t stream) noexcept { return cudaStreamSynchronize(stream); }
inline cudaError_t cudaDeviceSynchronize() noexcept { return runtime_call(waits, succeed); }

inline cudaError_t cudaStreamWaitEvent(cudaStream_t stream, cudaEvent_t event, unsigned = 0) noexcept {
  return stream_call(queues, stream, [=] { return valid_if(device.events.find({event})); });
}

inline cudaError_t cudaEventCreateWithFlags(cudaEvent_t* result, unsigned flags) noexcept {
  return runtime_call(asks, [=] {
    if (!result || flags > (cudaEventBlockingSync | cudaEventDisableTiming)) return cudaErrorInvalidValue;
    device.events.add({{* result = new_handle<cudaEvent_t>()}, !(flags & cudaEventDisableTiming), 0});
    return cudaSuccess;
  });
}

inline cudaError_t cudaEventCreate(cudaEvent_t* result, unsigned flags = cudaEventDefault) noexcept {
  return cudaEventCreateWithFlags(result, flags);
}

inline cudaError_t cudaEventDestroy(cudaEvent_t event) noexcept {
  return runtime_call(asks, [=] { return valid_if(device.events.remove(device.events.find({event}))); });
}

inline cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream = nullptr) noexcept {
  return stream_call(queues, stream, [=] {
    event_state* const state = device.events.find({event});
    if (state) state->recorded_at = os::nanoseconds_now();
    return valid_if(state);
  });
}

inline cudaError_t cudaEventSynchronize(cudaEvent_t event) noexcept {
  return runtime_call(waits, [=] { return valid_if(device.events.find({event})); });
}

inline cudaError_t cudaEventQuery(cudaEvent_t event) noexcept { return cudaEventSynchronize(event); }

inline cudaError_t cudaEventElapsedTime(float* milliseconds, cudaEvent_t start, cudaEvent_t end) noexcept {
  return runtime_call(waits, [=] {
    const auto time_of = [](cudaEvent_t event) {
      const event_state* const state = device.events.find({event});
      return state && state->is_timed ? state->recorded_at : 0;
    };
    if (time_of(start) == 0 || time_of(end) == 0) return cudaErrorInvalidResourceHandle;
    return set_result(milliseconds, static_cast<double>(time_of(end) - time_of(start)) / 1e6);
  });
}

}  // namespace api
CUDA_ON_CPU_END
