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

// Each of these gives null, or the reason why a copy or a set would leave a fenced buffer.
struct copy_2d;
struct copy_3d;
struct batched_copy;
struct set_node;
struct graph_node;
const char* check_range(uint64_t address, uint64_t size);
const char* check_rows(uint64_t address, uint64_t pitch, uint64_t element, uint64_t width, uint64_t height);
const char* check_copy(uint64_t to, uint64_t from, uint64_t size);
const char* check_copy_2d(const struct copy_2d* copy);
const char* check_copy_3d(const struct copy_3d* copy);
const char* check_batch(const uint64_t* to, const uint64_t* from, const uint64_t* sizes, uint64_t count);
const char* check_batch_3d(uint64_t count, const struct batched_copy* copies);
const char* check_set_node(const struct set_node* set);
const char* check_node(const struct graph_node* node);

// Calls the driver's function, unless `check` gives a reason to refuse. Only a refusal is reported to the run.
#define CALL_CHECKED(name, check, ...)                                                                       \
  __extension__({                                                                                            \
    const struct failed_call refusal = {#name, .reason = is_fence_wanted() ? check : NULL};                  \
    refusal.reason ? note_outcome(status_invalid_value, &refusal) : note_unwatched(REAL(name)(__VA_ARGS__)); \
  })

void visit_fenced_contexts(void (*visit)(void* context));
// Checks the pattern around every buffer of a context, whose work has finished.
void inspect_fence_in(void* context);
// Gives back the memory of a context that has ended.
void end_fence_in(void* context);
// Writes a line for each buffer on record.
void put_buffers(FILE* file);

// To be called as Python loads an extension, which it does before PyTorch or CuPy can allocate.
void open_python_pools(void);
