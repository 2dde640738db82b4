// The record of a process's launches. It stays in memory until the driver has written a dump, and is then saved as
// lines of JSON, which packages/postmortem/src/run/record.ts reads.
#pragma once

#include "driver.h"

// A site is a whole host stack. Equal stacks get the same number, and 0 stands for one that is not known.
typedef uint32_t site;

enum { parameter_capacity = 192 };

struct kernel {
  const char* name;  // mangled, and interned: a dump knows a kernel by its name alone
  bool is_function;  // its handle is a CUfunction, and not a CUkernel
  // Where its parameters lie, as far as they are within parameter_capacity.
  uint8_t parameter_count;
  struct {
    uint8_t offset, size;
  } parameters[32];
};

// A launch on a stream, a replay of a graph, or a graph's node.
struct launch {
  const struct kernel* kernel;  // null for a replay
  uint64_t time;                // when it had been queued, by a count of all launches
  uint64_t own_frames;          // those of its site and its cause
  uint32_t graph;               // the serial number of what a replay runs; 0 if that is not known
  uint32_t segment;             // how many marks its stream had been given before it
  site site;
  site cause;  // for a thread that runs no Python: the latest launch of one that does
  int thread;
  struct shape shape;
  bool has_shape, has_parameters;
  unsigned char parameters[parameter_capacity];
};

// sites.c

// The calling thread's stack. `cause` may be null.
site current_site(site* cause);
// A hash of a site's frames, less those in Python's packages. Sites with the same hash have the same line in a report.
uint64_t own_frames_of(site which);
// Whether a site has a frame in the shared library that cuguard calls `library`, such as "cublas".
bool passes_through(site which, const char* library);
// The path of the module that called the runtime or the driver, or "".
const char* module_that_called(site which);
bool has_python_frame_in(site which, const char* file);
// Writes a list of frames, innermost first.
void put_frames(FILE* file, site which);
// Writes a line that gives a site's frames, unless that has been done.
void put_site_once(FILE* file, site which);

// modules.c

struct module {
  uintptr_t base;
  long long modified;  // in seconds, so that a file which has been rebuilt since is not asked for lines
  char path[];
};
// The executable or shared library at an address, or null.
const struct module* module_at(uintptr_t address);
// How many modules the program has unloaded. Another may then get the same addresses.
unsigned long long unload_count(void);

// python.c

struct python_frame {
  const char* code;
  int offset;    // of the running instruction, in bytes
  uint64_t key;  // tells this place in the code from all others
};
void find_python(void);
// The interpreter's module, or null.
const struct module* python_module(void);
// Fills in the calling thread's frames, innermost first, and gives their number.
unsigned python_frames(struct python_frame* frames, unsigned capacity);
// For a frame that is still running. The text is interned, and has the frame's other keys in JSON.
const char* describe_python_frame(const struct python_frame* frame, int* line);

// kernels.c

// Null if the driver cannot name it.
const struct kernel* kernel_of(void* handle);
// To be called before handles become free for other kernels.
void forget_kernels(void);
// Fills in the kernel, the shape and the parameters. `values` may be null.
void describe_launch(struct launch* launch, const struct kernel* kernel, const struct shape* shape, void** values);
// Writes a launch's keys, with no braces.
void put_launch(FILE* file, const struct launch* launch);

// streams.c

struct stream;
// False if the driver cannot say. A stream that is being captured gets the id 0.
bool identify_stream(void* handle, uint64_t* id);
// Enters a launch that is about to be queued. Unless this gives null, the stream stays locked until end_launch.
struct stream* begin_launch(void* handle, uint64_t id, const struct launch* launch);
void end_launch(struct stream* stream, bool is_queued);
// Notes that a kernel may run without being in the record, so that no other launch is taken for it.
void note_unseen_launch(void);
// How many launches have been queued.
uint64_t launch_time(void);
void put_streams(FILE* file);

// graphs.c

// Notes where the node that a stream has just captured came from.
void note_captured_node(void* stream, site from);
// 0 if the executable graph is not known.
uint32_t serial_of_graph(void* executable);
// Writes a line for a graph and each of its kernels, unless that has been done.
void put_graph_once(FILE* file, uint32_t serial);

// assertions.c

// Writes a line for each device assertion that has failed, however many threads it stopped.
void put_assertions(FILE* file);

// failures.c

struct failed_call {
  const char* name;  // the driver's function
  const char* kernel_name;
  void* kernel;  // a handle, for a launch
  const struct shape* shape;
  uint64_t arguments[3];  // the first three, for a copy, a set or a free
  const char* reason;     // for a call that this library has refused
};
// To be given the status of each call that is watched. It returns that status.
int note_outcome(int status, const struct failed_call* call);
// The same for any other call, so that a check of its failure is not taken for a check of a watched one.
int note_unwatched(int status);
void listen_to_driver_log(void);

// contexts.c

// Null unless the program has retained it.
void* primary_of(int device);

// relays.c

// A function that calls the driver's `function`, and gives a failure to note_unwatched_failure.
void* relay_for(void* function);

// limits.c

// Writes an object with the limits that a launch of this kernel has to keep.
void put_limits(FILE* file, void* handle);
