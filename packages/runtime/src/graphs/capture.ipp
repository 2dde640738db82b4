// Starts and ends stream captures. Both steps hold the record's `capture_lock`, so that a thread which invalidates a
// capture always finds it in the list of open captures.
#pragma once

#include <exception>
#include <utility>

#include "../reporting/checks.ipp"
#include "capture_report.ipp"

CUGUARD_DETAIL_COLD_BEGIN

inline failure* begin_capture(open_capture& capture, graph_state& made, cudaStream_t stream, cudaStreamCaptureMode mode,
                              source_location where) noexcept {
  if (failure* const found = check_nothing_pending("this capture", where)) return found;
  capture.where = where;
  capture.mode = mode;
  capture.thread = thread_id();
  capture.launches = &made.launches;
  launch_record* const record = made.launches.record;
  if (record) {
    __atomic_store_n(&module_recorder.captures, &module_capture_hooks, __ATOMIC_RELAXED);
    __atomic_store_n(&record->head.captures, &module_capture_hooks, __ATOMIC_RELEASE);
    record->capture_lock.lock();
  }
  const cudaError_t code = cudaStreamBeginCapture(stream, mode);
  if (code == cudaSuccess) {
    capture.stream = stream;
    capture.id = position_in_capture(stream).id;
    capture.is_listed = record != nullptr;
    if (record) add_capture(*record, capture);
  }
  if (record) record->capture_lock.unlock();
  return check_status(code, "cudaStreamBeginCapture", where);
}

// Ends the capture in CUDA, and stores its graph in `made`. The capture stays in the list of open captures until
// unlist_capture, so that a report can still find it.
inline cudaError_t stop_capture(open_capture& capture, graph_state& made) noexcept {
  launch_record* const record = made.launches.record;
  cudaGraph_t handle = nullptr;
  if (record) record->capture_lock.lock();
  const cudaError_t code = cudaStreamEndCapture(std::exchange(capture.stream, nullptr), &handle);
  capture.ended_invalid = code == cudaErrorStreamCaptureInvalidated;
  if (record) record->capture_lock.unlock();
  if (code == cudaSuccess) made.handle = {handle, capture.where};
  if (code != cudaSuccess) clear_pending_error(code);
  return code;
}

inline void unlist_capture(open_capture& capture) noexcept {
  if (std::exchange(capture.is_listed, false)) capture_list(*capture.launches->record).remove(capture);
}

// Reports that cudaStreamEndCapture failed with `code`. `pending` is the error that was pending before that call
// overwrote it, and may be what invalidated the capture.
inline failure* failed_end(const open_capture& capture, cudaError_t code, cudaError_t pending,
                           source_location where) noexcept {
  launch_record* const record = capture.launches->record;
  const bool was_pending = pending != cudaSuccess && pending != code && capture.ended_invalid;
  report out(error_kind::failed_call, look_up(was_pending ? pending : code), where);
  if (!was_pending || !record || !describe_invalidation(out, "cudaStreamEndCapture", true, *record))
    describe_failed_runtime_call(out, "cudaStreamEndCapture");
  return out.finish();
}

inline failure* end_capture(open_capture& capture, graph_state* made, source_location where) noexcept {
  if (!capture.stream) {
    report out(error_kind::bad_argument, look_up(cudaErrorInvalidValue), where);
    out.line("this capture has already ended");
    return refuse(out);
  }
  const cudaError_t pending = cudaPeekAtLastError();
  const cudaError_t code = stop_capture(capture, *made);
  failure* const found = code == cudaSuccess ? nullptr : failed_end(capture, code, pending, where);
  unlist_capture(capture);
  return found;
}

inline void discard_capture(open_capture& capture, graph_state& made) noexcept {
  const cudaError_t pending = cudaPeekAtLastError();
  const cudaError_t overwritten = stop_capture(capture, made) != cudaSuccess ? pending : cudaSuccess;
  if (std::uncaught_exceptions() == 0) {
    report out(error_kind::invalid_capture, look_up(overwritten ? overwritten : cudaErrorStreamCaptureInvalidated),
               capture.where);
    out.line("a capture was discarded, and none of its work will run");
    describe_capture(out, capture);
    if (overwritten) out.line("an unchecked call in it failed with %s (%d)", out.entry.name, out.entry.code);
    out.line("Call end() to get its graph.");
    out.log();
  }
  unlist_capture(capture);
}

CUGUARD_DETAIL_COLD_END
