// The library that `cuguard run` preloads. It has four jobs:
// - It keeps a process's last fault. While dumps are armed, a wait can succeed although its kernel has faulted, so no
//   process or context may end before the GPU has done one more piece of work (settle.c).
// - It records each launch with its host stack, for the report of a fault (record.h).
// - It tells the run of launches and calls that fail (failures.c).
// - With --fence, it puts unmapped pages around each allocation (fence/fence.h).
#pragma once

#include <pthread.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

#define EXPORTED __attribute__((visibility("default")))
// A preloaded library is there from the start, so it can use the quickest kind of thread-local variable.
#define PER_THREAD __thread __attribute__((tls_model("initial-exec")))

// system.c

// As dlsym, but never with a hook of ours in place of the result.
void* find_symbol(void* library, const char* name);
void* (*real_dlsym(void))(void*, const char*);
// Gives each line of /proc/self/maps to `visit`, until that returns true. Safe in a signal handler.
bool any_mapping(bool (*visit)(const char* line, void* state), void* state);
bool start_thread(pthread_t* thread, void* (*task)(void*), void* argument);
// Runs a task on a thread of its own. False if it has not ended in time, and is left running.
bool run_within(int seconds, void* (*task)(void*), void* argument);
bool is_task_running(void);
// The signal with which settle_before keeps time. Programs seldom use it, and it is taken only as one ends.
#define WATCHDOG_SIGNAL (SIGRTMAX - 1)
// The number that top and gdb show.
int thread_id(void);
// By a clock that never goes back.
double seconds_now(void);

// journal.c

// False outside `cuguard run`, and in the child of a vfork, which must touch nothing.
bool is_watched(void);
// Adds the line "PID EVENT NUMBER" to the run's journal.
void note(const char* event, int number);
#define NOTE_ONCE(event, number)                                                      \
  do {                                                                                \
    static bool is_noted;                                                             \
    if (!__atomic_exchange_n(&is_noted, true, __ATOMIC_RELAXED)) note(event, number); \
  } while (0)
// Tells the run that this process has the library. One that uses CUDA and has not done so is reported.
void note_cuda_use(void);
bool has_used_cuda(void);
// The path of a file in the run's folder.
void run_file(const char* name, char* path, size_t capacity);
// The path of this process's file of that kind in the run's folder.
void own_file(const char* kind, char* path, size_t capacity);

// settle.c

// Each returns only if the work so far has not faulted. Otherwise the driver writes its dump, and aborts.
void settle_context(void* context);
void settle_device(int device);
void settle_process(void);
// The same, for a caller that may be in a signal handler. If that has interrupted the holder of a lock which settling
// needs, as of malloc's, `end` is called from another handler, and must end the process.
void settle_before(void (*end)(void));

// last_report.c

void write_last_report(void);
// Writes `before`, and then `text` as a JSON string, or null.
void put_text(FILE* file, const char* before, const char* text);
// Writes the start of a report file, which has the process's host and rank, up to the bracket that opens its failures.
void put_process(FILE* file);

// table.c

// A map from numbers other than 0 to pointers. It starts as all zeros, and its user does the locking.
struct table {
  struct table_slot* slots;
  size_t capacity, used;
};
void* table_get(const struct table* table, uint64_t key);
// A null value removes the key. False if there is no memory.
bool table_set(struct table* table, uint64_t key, void* value);
void table_clear(struct table* table);
// Gives a copy of the bytes that lasts for good, and the same one for equal bytes. Null if there is no memory.
const void* intern(const void* bytes, size_t size);

static inline uint64_t mix(uint64_t hash, uint64_t value) {
  hash = (hash ^ value) * 0x9e3779b97f4a7c15u;
  return hash ^ hash >> 32;
}
