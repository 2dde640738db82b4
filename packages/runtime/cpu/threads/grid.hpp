// The state of the one grid that is running, and the functions that abandon it after a fault.
#pragma once

#include <cstdint>
#include <cstdio>
#include <cstdlib>

#include "../observer.hpp"
#include "../os/fiber.hpp"
#include "../runtime/types.hpp"
#include "order.hpp"

CUDA_ON_CPU_BEGIN

constexpr unsigned warp_size = 32;
constexpr unsigned most_threads = 1024;
constexpr unsigned most_warps = most_threads / warp_size;

using word = unsigned long long;

// A location in the source code.
struct place {
  static constexpr place here(const char* caller_file = __builtin_FILE(), int caller_line = __builtin_LINE(),
                              const char* caller = __builtin_FUNCTION()) noexcept {
    return {caller_file, caller_line, caller};
  }

  const char* file;
  int line;  // 0 if it is not known
  const char* function;
};

// Why a kernel stops. blockIdx and threadIdx say in which thread.
struct fault {
  cudaError_t status;
  bool is_divergence;
  place at;
  const char* message;  // each {name} in it stands for the next value
  unsigned count = 0;
  word values[4] = {};
  unsigned hexadecimal = 0;  // a bit for each value that is to be printed in hexadecimal
};

// Writes a fault's message, with its values in place of their names.
CUDA_ON_CPU_COLD void write_message(const fault& found, char (&text)[512]) noexcept {
  std::size_t length = 0;
  unsigned used = 0;
  for (const char* at = found.message; *at && length < sizeof text - 32; ++at) {
    if (*at != '{' || used == found.count) {
      text[length++] = *at;
      continue;
    }
    const char* const format = found.hexadecimal >> used & 1 ? "0x%llx" : "%llu";
    length += static_cast<std::size_t>(std::snprintf(text + length, 32, format, found.values[used++]));
    while (*at != '}') ++at;
  }
  text[length] = 0;
}

// How this thread's next launch reports a fault. cuguard::launch sets it, and it is empty for any other launch.
struct launcher {
  void (*report)(const fault&) noexcept;
  std::uintptr_t (*token_for)(std::uintptr_t of_view) noexcept;  // returns the token that a failed guard reports with
  std::uintptr_t token;
};

inline thread_local launcher own_launcher = {};
inline thread_local bool is_in_kernel = false;

// A thread's threadIdx, and its linear number.
struct alignas(16) identity {
  uint3 index;
  unsigned number;  // in its block
};

// The scheduler's state for one CUDA thread. Every member but `turn` is set only when the thread waits.
struct thread {
  unsigned turn;           // its position in the order in which the block's threads run
  bool is_at_syncthreads;  // its barrier is the program's own, and not part of a collective such as a block's scan
  os::fiber* fiber;
  const place* at;
  const void* waits_for;  // a barrier, or an operation of its warp
  unsigned mask;          // the lanes that it named in a warp operation
  unsigned source;        // the lane that it reads in a shuffle
  word lane_input;        // its input to a warp operation, its call path in __activemask, or where it yields
  word result;
};

// The waiting lanes of a warp. Each member is a mask of the lanes that wait in that way.
struct warp_state {
  unsigned in_operation, in_activemask, at_barrier, yielding;
};

struct kernel_info;

struct grid_state {
  identity current{};
  uint3 block_index{};
  dim3 block_shape, grid_shape;

  kernel_info* kernel = nullptr;
  void** arguments = nullptr;
  unsigned char* shared = nullptr;
  std::size_t shared_bytes = 0;
  cudaError_t status = cudaSuccess;
  run_order order;
  word blocks_left = 0;
  word blocks_started = 0;  // by all launches

  // The state of the block that is running.
  unsigned size = 0, started = 0, suspended = 0;
  unsigned first_ready = 0;            // no earlier word of `ready` has a bit set
  word ready[most_threads / 64] = {};  // a bit for each turn whose thread can resume
  identity turns[most_threads] = {};   // the thread that has each turn
  const void* barrier = nullptr;       // the first barrier that a thread reached since the last release
  unsigned at_barrier = 0, votes = 0, last_votes = 0;
  unsigned poller = 0, polls = 0;  // the last thread whose atomics changed nothing, and how many in a row
  word block_polls = 0;            // how many of the whole block's in a row have changed nothing
  // What the race check cannot tell from the atomic or the fence that is under way. after_atomic clears them.
  bool is_block_scoped = false;        // its name ends with _block
  bool is_emulated_with_swap = false;  // it is built on a compare-and-swap, but is not atomicCAS
  warp_state warps[most_warps] = {};
  unsigned rounds_apart[most_warps] = {};  // for how many rounds in a row a warp's yielding lanes have been held back
  thread threads[most_threads] = {};

  os::fiber host;
  os::fiber* running = nullptr;
  os::fiber* idle = nullptr;
  unsigned fiber_count = 0;
  os::fiber fibers[most_threads];
};

// Like `device`, this has a non-zero initial value, so the linker puts it below the zeroed __shared__ arrays, where an
// overrun of one cannot reach it.
inline grid_state grid;

inline void switch_to(os::fiber& next) noexcept {
  os::fiber& own = *grid.running;
  grid.running = &next;
  own.switch_to(next);
}

// Abandons the grid after a fault that has been reported, and returns to the launching thread. The context is lost, so
// the fibers are left as they are.
[[noreturn]] inline void leave_grid(cudaError_t status) noexcept {
  grid.status = status;
  switch_to(grid.host);
  __builtin_unreachable();
}

// Reports a fault, and abandons the grid.
[[noreturn]] inline void stop_grid(const fault& found) noexcept {
  current_actor = actor::backend;
  if (own_launcher.report) {
    own_launcher.report(found);
  } else if (checks) {
    checks->report_fault(found);
  } else {
    char message[512];
    write_message(found, message);
    std::fprintf(stderr, "cuguard: %s:%d: %s\n", found.at.file, found.at.line, message);
  }
  leave_grid(found.status);
}

// Says that a host function, or the running kernel if `function` is null, may never end. It may also just be slow, so
// the program goes on.
CUDA_ON_CPU_COLD void warn_of_wait(const void* function, const char* reason) noexcept {
  if (checks) return checks->warn_of_wait(function, reason);
  std::fprintf(stderr, "cuguard: possible deadlock: %s\n", reason);
}

// Returns the calling thread's number in its block. It aborts if device code was called outside a launch.
inline unsigned current_thread_number(const place& at) noexcept {
  if (is_in_kernel) return grid.current.number;
  std::fprintf(stderr, "cuguard: device code at %s:%d was called by the host, and not through a launch\n", at.file,
               at.line);
  std::abort();
}

namespace api {
inline constexpr const uint3& threadIdx = grid.current.index;
inline constexpr const uint3& blockIdx = grid.block_index;
inline constexpr const dim3& blockDim = grid.block_shape;
inline constexpr const dim3& gridDim = grid.grid_shape;
inline constexpr int warpSize = warp_size;
}  // namespace api

CUDA_ON_CPU_END
