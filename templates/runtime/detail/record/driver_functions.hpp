// The driver's functions that the launch record uses. They cost a third of the runtime's, and leave no error pending.
#pragma once

#include <cstddef>
#include <cstdint>

#include "../checks/own_calls.hpp"
#include "../checks/process_state.hpp"

CUGUARD_DETAIL_BEGIN
namespace detail {

struct driver_functions {
  // False if there is no driver, or it lacks a function that is needed.
  CUGUARD_DETAIL_COLD bool find() noexcept {
    const own_calls unnoticed;
    if (!find_in_driver("cuCtxGetDevice", &current_device) || !find_in_driver("cuCtxGetCurrent", &current_context) ||
        !find_in_driver("cuCtxGetId", &context_id) || !find_in_driver("cuCtxPushCurrent", &push_context) ||
        !find_in_driver("cuCtxPopCurrent", &pop_context) || !find_in_driver("cuStreamIsCapturing", &is_capturing) ||
        !find_in_driver("cuStreamGetId", &stream_id) || !find_in_driver("cuStreamGetCtx", &stream_context) ||
        !find_in_driver("cuStreamGetFlags", &stream_flags) || !find_in_driver("cuMemsetD32Async", &set_words)) {
      return false;
    }
    find_in_driver("cuStreamWriteValue32", &write_word);
    find_in_driver("cuLaunchKernel", &launch);
    find_in_driver("cuPointerGetAttributes", &describe_pointer);
    has_events = find_in_driver("cuEventCreate", &create_event) && find_in_driver("cuEventRecord", &record_event) &&
                 find_in_driver("cuEventQuery", &query_event) && find_in_driver("cuEventDestroy", &destroy_event) &&
                 find_in_driver("cuThreadExchangeStreamCaptureMode", &exchange_capture_mode);
    find_in_driver("cuCtxRecordEvent", &record_context_event, 12050);
    return true;
  }

  int (*current_device)(int*);
  int (*current_context)(void**);
  int (*context_id)(void*, unsigned long long*);  // of the current context, if given null
  int (*push_context)(void*);
  int (*pop_context)(void**);
  int (*is_capturing)(cudaStream_t, cudaStreamCaptureStatus*);
  int (*stream_id)(cudaStream_t, unsigned long long*);
  int (*stream_context)(cudaStream_t, void**);
  int (*stream_flags)(cudaStream_t, unsigned*);
  int (*set_words)(std::uintptr_t, unsigned, std::size_t, cudaStream_t);

  // The rest may be null.
  int (*write_word)(cudaStream_t, std::uintptr_t, unsigned, unsigned);
  // Null once this library starts to unload, since the runtime then drops its kernels.
  int (*launch)(cudaFunction_t, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, cudaStream_t,
                void**, void**);
  int (*describe_pointer)(unsigned count, const int* attributes, void** values, std::uintptr_t);
  int (*record_context_event)(void*, cudaEvent_t);

  bool has_events;  // and so all of these
  int (*create_event)(cudaEvent_t*, unsigned);
  int (*record_event)(cudaEvent_t, cudaStream_t);
  int (*query_event)(cudaEvent_t);
  int (*destroy_event)(cudaEvent_t);
  int (*exchange_capture_mode)(cudaStreamCaptureMode*);
};

// Filled in when this executable or shared library joins the record.
CUGUARD_DETAIL_LOCAL driver_functions own_driver = {};

// Makes a context the current one during its life, unless the context is not known.
class context_switch {
 public:
  CUGUARD_DETAIL_COLD explicit context_switch(context_ref context) noexcept
      : is_pushed_(context.handle && own_driver.push_context(context.handle) == 0) {}
  context_switch(const context_switch&) = delete;

  CUGUARD_DETAIL_COLD ~context_switch() {
    void* popped = nullptr;
    if (is_pushed_) own_driver.pop_context(&popped);
  }

 private:
  bool is_pushed_;
};

// Success for a usable context, the fault of one that is lost, or cudaErrorContextIsDestroyed. It never waits.
CUGUARD_DETAIL_COLD int status_of_context(const driver_functions& driver, context_ref context) noexcept {
  unsigned long long id = 0;
  const int code = driver.context_id(context.handle, &id);
  return code == 0 && id != context.id ? int{cudaErrorContextIsDestroyed} : code;
}

}  // namespace detail
CUGUARD_DETAIL_END
