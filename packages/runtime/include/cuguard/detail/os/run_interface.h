// The interface between this runtime and the library that `cuguard run` preloads. That library meets programs which
// were built with any version and any prefix, so none of this may change.
#pragma once

#include <stddef.h>
#include <string.h>

#include "../base/c_and_cpp.h"

// A program's launch record is a mapping whose name has this in it.
#define CUGUARD_DETAIL_RECORD_MARK "-launches-"

// The preloaded library exports a function of this name. It takes the name of a library, and a status of it.
#define CUGUARD_DETAIL_HANDLED_SYMBOL "cuda_failure_was_handled"

CUGUARD_DETAIL_C_BEGIN

typedef void (*cuguard_detail_take_report)(void* taker, const char* message, const char* facts);

// How a record's table of functions starts.
typedef struct cuguard_detail_reader_start {
  void (*describe_for_dump)(cuguard_detail_take_report, void* taker);
} cuguard_detail_reader_start;

// How a record starts.
typedef struct cuguard_detail_record_start {
  int process;
  const cuguard_detail_reader_start* reader;  // null once no library that uses the record is loaded
} cuguard_detail_record_start;

// C99 has no static_assert, but refuses an array of a negative size.
typedef char cuguard_detail_record_layout[offsetof(cuguard_detail_record_start, process) == 0 &&
                                                  offsetof(cuguard_detail_record_start, reader) == 8
                                              ? 1
                                              : -1];

// Before glibc 2.34 this is in libdl, which any program with a driver in it has loaded.
static void* cuguard_detail_find_symbol(void* library, const char* name) __attribute__((weakref("dlsym")));

// Tells `cuguard run`, if the program is under it, that a check has dealt with this thread's latest failure.
CUGUARD_DETAIL_C_FUNCTION void cuguard_detail_mark_handled(const char* library, int code) {
  // It is looked up once, because a loop that polls with an allowed status comes here on every turn.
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
