// The library that `cuguard run` preloads. While dumps are armed, a wait can succeed although its kernel has faulted,
// and the driver notices only later. So no process or context may end before the GPU has done one more piece of work.
#pragma once

#include <stdbool.h>
#include <stddef.h>

#define EXPORTED __attribute__((visibility("default")))

// system.c

// As dlsym, but never with a hook of ours in place of the result.
void* find_symbol(void* library, const char* name);
void* (*real_dlsym(void))(void*, const char*);
// Gives each line of /proc/self/maps to `visit`, until that returns true. Safe in a signal handler.
bool any_mapping(bool (*visit)(const char* line, void* state), void* state);
// Runs a task on a thread of its own. False if it has not ended in time, and is left running.
bool run_within(int seconds, void* (*task)(void*), void* argument);

// journal.c

// False outside `cuguard run`, and in the child of a vfork, which must touch nothing.
bool is_watched(void);
// Adds the line "PID EVENT NUMBER" to the run's journal.
void note(const char* event, int number);
// Tells the run that this process has the library. One that uses CUDA and has not done so is reported.
void note_cuda_use(void);
bool has_used_cuda(void);
// The path of this process's file of that kind in the run's folder.
void own_file(const char* kind, char* path, size_t capacity);

// settle.c

// Null unless the process has loaded the driver.
void* driver_function(const char* name);
// Each returns only if the work so far has not faulted. Otherwise the driver writes its dump, and aborts.
void settle_context(void* context);
void settle_device(int device);
void settle_process(void);

// last_report.c

void write_last_report(void);
