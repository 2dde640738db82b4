// What the backend tells the checks. They are compiled apart from the program, and most builds have none.
#pragma once

#include <cstddef>

#include "runtime/types.hpp"

CUDA_ON_CPU_BEGIN

// Whose memory accesses the calling thread is making.
enum class actor : char {
  host,      // the program's host code
  backend,   // the backend or cuguard, whose own accesses are not checked
  kernel,    // a kernel's thread
  callback,  // a host function that was queued on a stream
};

inline thread_local actor current_actor = actor::host;

// Sets the calling thread's actor for its own lifetime. It is always inlined, so that the race check sees every call
// begin and end under the same actor.
class acting_as {
 public:
  [[gnu::always_inline]] explicit acting_as(actor now) noexcept : before_(current_actor) { current_actor = now; }
  acting_as(const acting_as&) = delete;
  [[gnu::always_inline]] ~acting_as() { current_actor = before_; }

 private:
  actor before_;
};

struct fault;

// The scheduler runs between any two threads, and only a check needs to tell its accesses from theirs. Without one, a
// whole grid runs as the kernel.
#if defined(CUGUARD_CPU_CHECK_MEMORY) || defined(CUGUARD_CPU_CHECK_RACES)
constexpr bool has_check = true;
using scheduling_as = acting_as;
#else
constexpr bool has_check = false;
struct scheduling_as {
  explicit scheduling_as(actor) noexcept {}
};
#endif

// Anything that work is ordered by: a stream, an event or a graph's node. Any address or handle can name one.
using timeline = const void*;

// Work runs as it is queued, so the checks have to be told which order a GPU would guarantee. The device is locked
// during each call.
struct observer {
  // Starts a piece of work at the end of `line`, after all that the host has waited for. `what` is a literal such as
  // "cudaMemcpyAsync", or null for a kernel. `stream` is only shown in reports.
  virtual void begin_work(timeline line, cudaStream_t stream, const char* what) noexcept = 0;
  // The work that began last reads or writes memory.
  virtual void work_reads(const void* start, std::size_t bytes) noexcept = 0;
  virtual void work_writes(const void* start, std::size_t bytes) noexcept = 0;
  // A call reads or writes memory before it returns, outside any stream's order.
  virtual void host_reads(const void* start, std::size_t bytes) noexcept = 0;
  virtual void host_writes(const void* start, std::size_t bytes) noexcept = 0;

  // From now on, `later` comes after all that `earlier` has done or comes after.
  virtual void order(timeline later, timeline earlier) noexcept = 0;
  // `line` no longer comes after anything, as when an event is recorded again or a stream is destroyed.
  virtual void forget(timeline line) noexcept = 0;
  virtual void host_waits_for(timeline line) noexcept = 0;
  virtual void host_waits_for_device() noexcept = 0;

  // Memory becomes, or ceases to be, something that kernels may use. A free calls this before the bytes are released.
  virtual void add_memory(const void* start, std::size_t bytes, cudaMemoryType type) noexcept = 0;
  virtual void remove_memory(const void* start, std::size_t bytes) noexcept = 0;
  // A __device__ or __constant__ variable has been initialised. Only `cuguard cc` tells these from the host's.
  virtual void add_variable(const void* start, std::size_t bytes, const char* name) noexcept = 0;

  // A copy, a memset or a free was refused for its pointer. `reason` says what is wrong with that.
  virtual void refuse_pointer(const void* start, const char* reason) noexcept = 0;

  // A launch was refused. `reason` is a clause such as "grid.z is 65536, and the limit is 65535".
  virtual void refuse_launch(const void* kernel, dim3 blocks, dim3 threads, const char* reason) noexcept = 0;

  // The running grid stops. This is called only if cuguard::launch did not make the launch, and does not report it.
  virtual void report_fault(const fault&) noexcept = 0;

  // A host function, or the running kernel if `function` is null, may never end. The program goes on. For a host
  // function this is called by another thread.
  virtual void warn_of_wait(const void* function, const char* reason) noexcept = 0;

  // The running grid starts a block, completes a barrier or a warp function, and ends.
  virtual void begin_block() noexcept = 0;
  virtual void synchronize_block() noexcept = 0;
  virtual void synchronize_lanes(unsigned warp, unsigned lanes, bool is_syncwarp) noexcept = 0;
  virtual void end_grid() noexcept = 0;

 protected:
  ~observer() = default;
};

// Null unless the checks are linked in.
inline observer* checks = nullptr;

CUDA_ON_CPU_END
