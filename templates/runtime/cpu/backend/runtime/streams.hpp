// Work has run by the time that it is queued, so a stream is only a handle, and an event a time.
#pragma once

#include "device.hpp"

CUDA_ON_CPU_BEGIN

template <class Handle>
Handle new_handle(device_state& device) noexcept {
  return reinterpret_cast<Handle>(device.last_handle += 16);
}

template <class Body>
cudaError_t event_call(call_kind kind, cudaEvent_t event, cudaStream_t stream, Body body) noexcept {
  return stream_call(kind, stream, [&](device_state& device) {
    const auto found = device.events.find(event);
    if (found == device.events.end()) return cudaErrorInvalidResourceHandle;
    body(found->second);
    return cudaSuccess;
  });
}

namespace api {

inline cudaError_t cudaStreamCreateWithPriority(cudaStream_t* result, unsigned flags, int) noexcept {
  return runtime_call(asks, [=](device_state& device) {
    if (!result || flags > cudaStreamNonBlocking) return cudaErrorInvalidValue;
    device.streams[*result = new_handle<cudaStream_t>(device)] = true;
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
  return runtime_call(asks, [=](device_state& device) {
    return device.streams.erase(stream) > 0 ? cudaSuccess : cudaErrorInvalidResourceHandle;
  });
}

inline cudaError_t cudaStreamSynchronize(cudaStream_t stream) noexcept { return stream_call(waits, stream, succeed); }
inline cudaError_t cudaStreamQuery(cudaStream_t stream) noexcept { return cudaStreamSynchronize(stream); }
inline cudaError_t cudaDeviceSynchronize() noexcept { return runtime_call(waits, succeed); }

inline cudaError_t cudaStreamWaitEvent(cudaStream_t stream, cudaEvent_t event, unsigned = 0) noexcept {
  return event_call(queues, event, stream, [](event_state&) {});
}

inline cudaError_t cudaEventCreateWithFlags(cudaEvent_t* result, unsigned flags) noexcept {
  return runtime_call(asks, [=](device_state& device) {
    if (!result || flags > (cudaEventBlockingSync | cudaEventDisableTiming)) return cudaErrorInvalidValue;
    device.events[*result = new_handle<cudaEvent_t>(device)] = {!(flags & cudaEventDisableTiming), 0};
    return cudaSuccess;
  });
}

inline cudaError_t cudaEventCreate(cudaEvent_t* result, unsigned flags = cudaEventDefault) noexcept {
  return cudaEventCreateWithFlags(result, flags);
}

inline cudaError_t cudaEventDestroy(cudaEvent_t event) noexcept {
  return runtime_call(asks, [=](device_state& device) {
    return device.events.erase(event) > 0 ? cudaSuccess : cudaErrorInvalidResourceHandle;
  });
}

inline cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream = nullptr) noexcept {
  return event_call(queues, event, stream, [](event_state& state) { state.recorded_at = os::nanoseconds_now(); });
}

inline cudaError_t cudaEventSynchronize(cudaEvent_t event) noexcept {
  return event_call(waits, event, nullptr, [](event_state&) {});
}

inline cudaError_t cudaEventQuery(cudaEvent_t event) noexcept { return cudaEventSynchronize(event); }

inline cudaError_t cudaEventElapsedTime(float* milliseconds, cudaEvent_t start, cudaEvent_t end) noexcept {
  return runtime_call(waits, [=](device_state& device) {
    const auto time_of = [&device](cudaEvent_t event) {
      const auto found = device.events.find(event);
      return found != device.events.end() && found->second.is_timed ? found->second.recorded_at : 0;
    };
    if (time_of(start) == 0 || time_of(end) == 0) return cudaErrorInvalidResourceHandle;
    return give(milliseconds, static_cast<double>(time_of(end) - time_of(start)) / 1e6);
  });
}

}  // namespace api
CUDA_ON_CPU_END
