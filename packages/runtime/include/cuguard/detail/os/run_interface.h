// The interface between this runtime and the library that `cuguard run` preloads. That library must work with programs
// that were built with any version and any prefix, so none of this may change.
#pragma once

#include <stddef.h>
#include <string.h>

#include "../base/c_and_cpp.h"

// The name of the memory mapping that holds a program's launch record contains this text.
#define CUGUARD_DETAIL_RECORD_MARK "-launches-"

// The preloaded library exports a function of this name. Its arguments are a CUDA library's name and a status code.
#define CUGUARD_DETAIL_HANDLED_SYMBOL "cuda_failure_was_handled"

CUGUARD_DETAIL_C_BEGIN

typedef void (*cuguard_detail_take_report)(void* taker, const char* message, const char* facts);

// The first field of the launch record's table of functions.
typedef struct cuguard_detail_reader_start {
  void (*describe_for_dump)(cuguard_detail_take_report, void* taker);
} cuguard_detail_reader_start;

// The first fields of the launch record.
typedef struct cuguard_detail_record_start {
  int process;
  const cuguard_detail_reader_start* reader;  // null once no module that uses the record is loaded
} cuguard_detail_record_start;

// C99 has no static_assert, but refuses an array of a negative size.
typedef char cuguard_detail_record_layout[offsetof(cuguard_detail_record_start, process) == 0 &&
                                                  offsetof(cuguard_detail_record_start, reader) == 8
                                              ? 1
                                              : -1];

// A weak reference to dlsym. Before glibc 2.34 that is in libdl, which is loaded whenever the CUDA driver is.
static void* cuguard_detail_find_symbol(void* library, const char* name) __attribute__((weakref("dlsym")));

// Tells `cuguard run`, if the program is under it, that a check has dealt with this thread's latest failure.
CUGUARD_DETAIL_C_FUNCTION void cuguard_detail_mark_handled(const char* library, int code) {
  // The symbol is looked up only once, because a loop that polls with an allowed status calls this on every iteration.
  static void* known;
  static bool has_looked;
  if (!__atomic_load_n(&has_looked, __ATOMIC_ACQUIRE) && cuguard_detail_find_symbol) {
    __atomic_store_n(&known, cuguard_detail_find_symbol(NULL, CUGUARD_DETAIL_HANDLED_SYMBOL), __ATOMIC_RELAXED);
    __atomic_store_n(&has_looked, true, __ATOMIC_RELEASE);
  }
  void* const symbol = __atomic_load_n(&known, __ATOMIC_RELAXED);
  void (*tell)(const char*, int);
  memcpy(&tell, &symbol, sizeof tell);
  if (tell) tell(library, code);
}

CUGUARD_DETAIL_C_END
