#pragma once

#include <cuda_runtime_api.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

#include "../policy.h"

/// The outcome of a call. Unless `code` is 0, which is success, the strings are set; only `advice` may be null.
typedef struct cuguard_result {
  int code;
  bool fatal;  ///< the context is lost, and only a new process can use the GPU again
  const char* name;
  const char* advice;
  const char* library;
  const char* call;
  const char* file;
  int line;
} cuguard_result;

/// The program defines this under the handler policy. If it returns, the report is printed and the program aborts.
void cuguard_on_failure(const cuguard_result* failure);

/// Prints the report of a failure, and nothing for a success.
static inline void cuguard_print(const cuguard_result* result, FILE* stream) {
  if (result->code == 0) return;
  if (result->fatal) {
    fprintf(stream, "cuguard: earlier GPU work failed\n  noticed   %s:%d, %s returned %s (%d)\n", result->file,
            result->line, result->call, result->name, result->code);
  } else {
    fprintf(stream, "cuguard: %s returned %s (%d)\n  at        %s:%d\n", result->call, result->name, result->code,
            result->file, result->line);
  }
  if (result->advice) fprintf(stream, "  %s\n", result->advice);
  if (result->fatal) fputs("  The CUDA context is lost. Restart the process to use this GPU again.\n", stream);
}

typedef struct cuguard_detail_row {
  int code;
  bool fatal;
  const char* name;
  const char* advice;
} cuguard_detail_row;

// Each library has one of these, which fills in what is known of `failure->code`.
typedef void cuguard_detail_look_up(cuguard_result* failure);

static inline void cuguard_detail_find(cuguard_result* failure, const char* library, const cuguard_detail_row* row) {
  while (row->name && row->code != failure->code) ++row;
  failure->library = library;
  failure->fatal = row->fatal;
  failure->name = row->name;
  failure->advice = row->advice;
}

__attribute__((cold)) static inline void cuguard_detail_runtime(cuguard_result* failure) {
  static const cuguard_detail_row rows[] = {
#include "../statuses/runtime.inc"
  };
  const cudaError_t code = (cudaError_t)failure->code;
  cuguard_detail_find(failure, "runtime", rows);
  if (!failure->name) failure->name = cudaGetErrorName(code);
  if (!failure->advice) failure->advice = cudaGetErrorString(code);
  if (cudaPeekAtLastError() == code) (void)cudaGetLastError();
}

__attribute__((warn_unused_result)) static inline cuguard_result cuguard_detail_attempt(cuguard_detail_look_up* look_up,
                                                                                        int code, const char* call,
                                                                                        const char* file, int line) {
  cuguard_result result = {code, false, NULL, NULL, NULL, call, file, line};
  if (code == 0) return result;
  look_up(&result);
  if (!result.name) result.name = "an unknown status";
  return result;
}

__attribute__((cold)) static inline void cuguard_detail_fail(cuguard_detail_look_up* look_up, int allowed, int code,
                                                             const char* call, const char* file, int line) {
  const cuguard_result failure = cuguard_detail_attempt(look_up, code, call, file, line);
  if (code == allowed && !failure.fatal) return;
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
