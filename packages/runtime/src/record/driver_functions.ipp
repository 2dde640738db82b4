// The driver's functions that the launch record uses. A call costs a third of the runtime's equivalent, and leaves no
// error pending.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cuguard/detail/failure/process_state.hpp>

#include "internal_calls.ipp"

CUGUARD_DETAIL_BEGIN
namespace detail {

struct driver_functions {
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
  // Null once this module starts to unload, since the runtime then drops its kernels.
  int (*launch)(cudaFunction_t, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, cudaStream_t,
                void**, void**);
  int (*describe_pointer)(unsigned count, const int* attributes, void** values, std::uintptr_t);
  int (*record_context_event)(void*, cudaEvent_t);

  bool has_events;  // whether all the functions below were found
  int (*create_event)(cudaEvent_t*, unsigned);
  int (*record_event)(cudaEvent_t, cudaStream_t);
  int (*query_event)(cudaEvent_t);
  int (*destroy_event)(cudaEvent_t);
  int (*exchange_capture_mode)(cudaStreamCaptureMode*);
};

CUGUARD_DETAIL_SHARED_LAYOUT(driver_functions, 160);

}  // namespace detail
CUGUARD_DETAIL_END

CUGUARD_DETAIL_COLD_BEGIN

// Fills in `driver`. Returns false if there is no driver, or it lacks a required function.
inline bool find_driver_functions(driver_functions& driver) noexcept {
  const internal_calls internal;
  if (!find_in_driver("cuCtxGetDevice", &driver.current_device) ||
      !find_in_driver("cuCtxGetCurrent", &driver.current_context) ||
      !find_in_driver("cuCtxGetId", &driver.context_id) || !find_in_driver("cuCtxPushCurrent", &driver.push_context) ||
      !find_in_driver("cuCtxPopCurrent", &driver.pop_context) ||
      !find_in_driver("cuStreamIsCapturing", &driver.is_capturing) ||
      !find_in_driver("cuStreamGetId", &driver.stream_id) ||
      !find_in_driver("cuStreamGetCtx", &driver.stream_context) ||
      !find_in_driver("cuStreamGetFlags", &driver.stream_flags) ||
      !find_in_driver("cuMemsetD32Async", &driver.set_words)) {
    return false;
  }
  find_in_driver("cuStreamWriteValue32", &driver.write_word);
  find_in_driver("cuLaunchKernel", &driver.launch);
  find_in_driver("cuPointerGetAttributes", &driver.describe_pointer);
  driver.has_events =
      find_in_driver("cuEventCreate", &driver.create_event) && find_in_driver("cuEventRecord", &driver.record_event) &&
      find_in_driver("cuEventQuery", &driver.query_event) && find_in_driver("cuEventDestroy", &driver.destroy_event) &&
      find_in_driver("cuThreadExchangeStreamCaptureMode", &driver.exchange_capture_mode);
  find_in_driver("cuCtxRecordEvent", &driver.record_context_event, 12050);
  return true;
}

// Filled in when this module joins the record.
inline driver_functions module_driver = {};

// Makes a context current during this object's life. It does nothing if the context is not known.
class context_switch {
 public:
  explicit context_switch(context_ref context) noexcept
      : is_pushed_(context.handle && module_driver.push_context(context.handle) == 0) {}
  context_switch(const context_switch&) = delete;

  ~context_switch() {
    void* popped = nullptr;
    if (is_pushed_) module_driver.pop_context(&popped);
  }

 private:
  bool is_pushed_;
};

// Returns success for a usable context, the fault for a lost one, or cudaErrorContextIsDestroyed. It never waits.
inline int status_of_context(const driver_functions& driver, context_ref context) noexcept {
  unsigned long long id = 0;
  const int code = driver.context_id(context.handle, &id);
  return code == 0 && id != context.id ? int{cudaErrorContextIsDestroyed} : code;
}

CUGUARD_DETAIL_COLD_END
