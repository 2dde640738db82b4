// Streams, and the host functions that they run. Work runs as it is queued, so a wait only has to tell the checks.
#pragma once

#include "capture.hpp"

CUDA_ON_CPU_BEGIN

inline work host_function(const char* call, cudaHostNodeParams function) noexcept {
  work task(cudaGraphNodeTypeHost, call);
  task.host = function;
  return task;
}

CUDA_ON_CPU_API_BEGIN

inline cudaError_t cudaStreamCreateWithPriority(cudaStream_t* result, unsigned flags, int priority) noexcept {
  return runtime_call(asks, [=] {
    if (!result || flags > cudaStreamNonBlocking) return cudaErrorInvalidValue;
    *result = handle_of(add_stream(flags, priority > 0                  ? 0
                                          : priority < highest_priority ? highest_priority
                                                                        : priority));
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
  return runtime_call(asks, [=] {
    stream_state* const found = device.streams.find({stream});
    if (!found || is_legacy(*found)) return cudaErrorInvalidResourceHandle;
    if (found->capture && found->capture->first_stream == stream) remove_graph(close_capture(*found->capture));
    remove_stream(*found);
    return cudaSuccess;
  });
}

inline cudaError_t cudaStreamSynchronize(cudaStream_t stream) noexcept {
  return uncaptured_call(waits, stream, [] {
    const cudaError_t refusal = refuse_if_unsafe();
    return refusal ? refusal : wait_for(active_stream->start);
  });
}

inline cudaError_t cudaStreamQuery(cudaStream_t stream) noexcept { return cudaStreamSynchronize(stream); }

inline cudaError_t cudaDeviceSynchronize() noexcept {
  return runtime_call(waits, [] {
    for (capture_state* const capture : device.captures) capture->is_invalid = true;
    return device.captures.any() ? cudaErrorStreamCaptureUnsupported : wait_for_device();
  });
}

inline cudaError_t cudaThreadSynchronize() noexcept { return cudaDeviceSynchronize(); }

inline cudaError_t cudaLaunchHostFunc(cudaStream_t stream, cudaHostFn_t function, void* data) noexcept {
  return stream_call(queues, stream, [=] {
    return function ? submit(*active_stream, host_function("cudaLaunchHostFunc", {function, data}))
                    : cudaErrorInvalidValue;
  });
}

// Unlike a host function, a callback also runs after a fault, and is given its status.
inline cudaError_t cudaStreamAddCallback(cudaStream_t stream, cudaStreamCallback_t function, void* data,
                                         unsigned flags) noexcept {
  return uncaptured_call(asks, stream, [=] {
    if (!function || flags != 0) return cudaErrorInvalidValue;
    stream_callback callback{function, stream, grid.status, data};
    return submit(*active_stream, host_function("cudaStreamAddCallback", {stream_callback::run, &callback}));
  });
}

inline cudaError_t cudaStreamGetFlags(cudaStream_t stream, unsigned* result) noexcept {
  return property_call(stream, [=] { return set_result(result, active_stream->flags); });
}

inline cudaError_t cudaStreamGetPriority(cudaStream_t stream, int* result) noexcept {
  return property_call(stream, [=] { return set_result(result, active_stream->priority); });
}

inline cudaError_t cudaStreamGetId(cudaStream_t stream, unsigned long long* result) noexcept {
  return property_call(stream, [=] { return set_result(result, active_stream->id); });
}

inline cudaError_t cudaStreamSetAttribute(cudaStream_t stream, cudaLaunchAttributeID which,
                                          const cudaLaunchAttributeValue* value) noexcept {
  return property_call(stream, [=] {
    if (!value) return cudaErrorInvalidValue;
    if (which == cudaLaunchAttributePriority) return set_result(&active_stream->priority, value->priority);
    if (which != cudaLaunchAttributeAccessPolicyWindow) return cudaErrorInvalidValue;
    return set_result(&active_stream->window, value->accessPolicyWindow);
  });
}

inline cudaError_t cudaStreamGetAttribute(cudaStream_t stream, cudaLaunchAttributeID which,
                                          cudaLaunchAttributeValue* result) noexcept {
  return property_call(stream, [=] {
    if (!result) return cudaErrorInvalidValue;
    if (which == cudaLaunchAttributePriority) return set_result(&result->priority, active_stream->priority);
    if (which != cudaLaunchAttributeAccessPolicyWindow) return cudaErrorInvalidValue;
    return set_result(&result->accessPolicyWindow, active_stream->window);
  });
}

CUDA_ON_CPU_API_END
CUDA_ON_CPU_END
