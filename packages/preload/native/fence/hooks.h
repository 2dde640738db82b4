// What the rest of the library tells the fence, and asks of it. Each does nothing unless the run has a fence.
#pragma once

#include "../preload.h"

// Whether the run has one. This may be asked before the driver is loaded.
bool is_fence_wanted(void);
// Whether this process's allocations go to it.
bool is_fencing(void);

// To be called before and after work is queued on a stream, which is not null.
void note_work(void* stream);
// To be called when a stream is destroyed.
void forget_capture(void* stream);
// Null unless a copy or a set of these bytes would leave a fenced buffer.
const char* why_outside_buffer(uint64_t address, uint64_t size);

void visit_fenced_contexts(void (*visit)(void* context));
// Checks the pattern around every buffer of a context, whose work has finished.
void inspect_fence_in(void* context);
// Gives back the memory of a context that has ended.
void end_fence_in(void* context);
// Writes a line for each buffer on record.
void put_buffers(FILE* file);

// To be called as Python loads an extension, which it does before PyTorch or CuPy can allocate.
void open_python_pools(void);
