// Implements the checks for C. They are always header-only, and write to the same report file as the C++ checks.
#pragma once

#include <cuda_runtime_api.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

#include "../base/policy.h"
#include "../failure/runtime_statuses.h"
#include "../os/run_interface.h"
#include "report_file.h"

/// The outcome of a checked call. After a success, `name`, `advice` and `library` are null. After a failure, only
/// `advice` may be. The strings are static, so there is nothing to free.
typedef struct cuguard_result {
  int code;             ///< the call's status; 0 is success
  bool fatal;           ///< the context is lost, and only a new process can use the GPU again
  const char* name;     ///< the status's name, such as "cudaErrorInvalidValue"
  const char* advice;   ///< what the status means, or what to do about it
  const char* library;  ///< "runtime", "driver", "cublas" and so on
  const char* call;     ///< the source text of the call
  const char* file;     ///< with `line`, where the check is
  int line;
} cuguard_result;

/// The failure handler, which the program must define if it uses the handler policy. A failed check calls it. If it
/// returns, the report is printed and the program aborts.
void cuguard_on_failure(const cuguard_result* failure);

static inline const char* cuguard_detail_describe(const cuguard_result* failure, char* text, size_t capacity) {
  const char* const indent = failure->advice ? "\n  " : "";
  const char* const advice = failure->advice ? failure->advice : "";
  if (failure->fatal) {
    snprintf(text, capacity,
             "cuguard: earlier GPU work failed\n  noticed   %.2000s:%d, %.1000s returned %.100s (%d)%s%.500s\n"
             "  The CUDA context is lost. Restart the process to use this GPU again.",
             failure->file, failure->line, failure->call, failure->name, failure->code, indent, advice);
  } else {
    snprintf(text, capacity, "cuguard: %.1000s returned %.100s (%d)\n  at        %.2000s:%d%s%.500s", failure->call,
             failure->name, failure->code, failure->file, failure->line, indent, advice);
  }
  return text;
}

/// Prints the report of a failed call to `stream`. It prints nothing if `result` is a success.
static inline void cuguard_print(const cuguard_result* result, FILE* stream) {
  char text[4096];
  if (result->code != 0) fprintf(stream, "%s\n", cuguard_detail_describe(result, text, sizeof text));
}

__attribute__((cold)) static inline void cuguard_detail_write_result(const cuguard_result* failure,
                                                                     const char* delivery) {
  char text[4096], facts[1024];
  const cuguard_detail_failure entry = {failure->fatal ? "device_fault" : "failed_call",
                                        delivery,
                                        failure->fatal,
                                        failure->library,
                                        failure->code,
                                        failure->name,
                                        failure->file,
                                        failure->line,
                                        cuguard_detail_describe(failure, text, sizeof text),
                                        facts};
  snprintf(facts, sizeof facts, "call=%.1000s\x1e", failure->call);
  cuguard_detail_write_report(&entry);
}

// Each library has a function of this type. It fills in the library, name, advice and `fatal` for `failure->code`.
typedef void cuguard_detail_look_up(cuguard_result* failure);

static inline void cuguard_detail_find(cuguard_result* failure, const char* library,
                                       const cuguard_detail_status_row* row) {
  while (row->name && row->code != failure->code) ++row;
  failure->library = library;
  failure->fatal = row->fatal;
  failure->name = row->name;
  failure->advice = row->advice;
}

__attribute__((cold)) static inline void cuguard_detail_runtime(cuguard_result* failure) {
  const cudaError_t code = (cudaError_t)failure->code;
  cuguard_detail_find(failure, "runtime", cuguard_detail_runtime_statuses());
  if (!failure->name) failure->name = cudaGetErrorName(code);
  if (!failure->advice) failure->advice = cudaGetErrorString(code);
  if (cudaPeekAtLastError() == code) (void)cudaGetLastError();
}

static inline cuguard_result cuguard_detail_result(cuguard_detail_look_up* look_up, int code, const char* call,
                                                   const char* file, int line) {
  cuguard_result result = {code, false, NULL, NULL, NULL, call, file, line};
  if (code == 0) return result;
  look_up(&result);
  cuguard_detail_mark_handled(result.library, code);
  if (!result.name) result.name = "an unknown status";
  return result;
}

__attribute__((warn_unused_result)) static inline cuguard_result cuguard_detail_attempt(cuguard_detail_look_up* look_up,
                                                                                        int code, const char* call,
                                                                                        const char* file, int line) {
  const cuguard_result result = cuguard_detail_result(look_up, code, call, file, line);
  if (code != 0) cuguard_detail_write_result(&result, "returned");
  return result;
}

__attribute__((cold)) static inline void cuguard_detail_fail(cuguard_detail_look_up* look_up, int allowed, int code,
                                                             const char* call, const char* file, int line) {
  const cuguard_result failure = cuguard_detail_result(look_up, code, call, file, line);
  if (code == allowed && !failure.fatal) return;
  cuguard_detail_write_result(&failure, "raised");
#ifdef CUGUARD_DETAIL_HANDLES
  cuguard_on_failure(&failure);
#endif
  fflush(stdout);
  cuguard_print(&failure, stderr);
  abort();
}

static inline int cuguard_detail_check(cuguard_detail_look_up* look_up, int allowed, int code, const char* call,
                                       const char* file, int line) {
  if (code != 0) cuguard_detail_fail(look_up, allowed, code, call, file, line);
  return code;
}
