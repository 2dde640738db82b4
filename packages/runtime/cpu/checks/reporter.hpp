// The observer of a program that has no check. It reports the faults and refusals of launches that cuguard::launch did
// not make. Each check builds on it.
#pragma once

#include <mutex>

#include "memory_map.hpp"
#include "report.hpp"
#include "work_order.hpp"

CUDA_ON_CPU_BEGIN
namespace checking {

enum class access_kind : unsigned {
  read,
  write,
  volatile_read,
  volatile_write,
  atomic_read,
  atomic_write,
  exchange,
  compare_and_swap
};

constexpr bool is_write(access_kind kind) noexcept {
  return kind != access_kind::read && kind != access_kind::volatile_read && kind != access_kind::atomic_read;
}

inline const char* access_text(access_kind kind) noexcept {
  return kind >= access_kind::atomic_read ? "atomic" : is_write(kind) ? "write" : "read";
}

// Guards a check's state. The device's own lock will not do, since the host's threads go on while a kernel runs.
inline os::mutex state_lock;
using locked = std::lock_guard<os::mutex>;

// Whether an address is on the running thread's stack.
inline bool is_local(address byte) noexcept {
  const range stack = grid.running->stack();
  return byte - address_of(stack.start) < stack.bytes;
}

// Whether an address is one of the backend's that kernels read, such as threadIdx.
inline bool is_backend_state(address byte) noexcept {
  return byte - address_of(&grid) < sizeof grid || byte == address_of(&is_in_kernel) ||
         byte == address_of(&current_actor);
}

class reporter : public observer {
 public:
  // The program's own accesses. `code` is the address that the instrumentation's call returns to.
  void kernel_accesses(address, std::size_t, access_kind, const void*) noexcept {}
  void host_accesses(address, std::size_t, access_kind) noexcept {}
  void callback_accesses(address, std::size_t, access_kind) noexcept {}
  void callback_runs() noexcept {}
  void callback_signals(address) noexcept {}
  void host_locks(address) noexcept {}
  void fence() noexcept {}
  void enter_function(const void*) noexcept {}
  void leave_function() noexcept {}

  void begin_work(timeline, cudaStream_t stream, const char* what) noexcept override {
    if (!what) launch_ = {0, 0, 0, 0, stream, what, current_stack()};
  }

  void refuse_launch(const void* kernel, dim3 blocks, dim3 threads, const char* reason) noexcept override {
    if (own_launcher.report) return;
    report("launch of " + kernel_text(device.kernels.enter(kernel)) + " was refused")
        .sentence(reason)
        .row("launched",
             user_lines(current_stack()) + ", grid " + shape_text(blocks) + ", block " + shape_text(threads))
        .finish();
  }

  void report_fault(const fault& found) noexcept override {
    char message[512];
    write_message(found, message);
    const std::string line = found.at.line != 0 ? format("%s:%d", found.at.file, found.at.line) : "";
    const bool is_own = !line.empty() && !is_library_file(std::filesystem::absolute(found.at.file));
    report_in_kernel(found.is_divergence ? "divergent barrier" : "fault", message,
                     is_own ? line : user_lines(current_stack()))
        .finish();
  }

  void warn_of_wait(const void* function, const char* reason) noexcept override {
    if (!function) return report_in_kernel("possible deadlock", reason, user_lines(current_stack())).print();
    report("possible deadlock in a host function")
        .sentence(reason)
        .row("defined", user_lines({address_of(function)}))
        .print();
  }

  void work_reads(const void*, std::size_t) noexcept override {}
  void work_writes(const void*, std::size_t) noexcept override {}
  void host_reads(const void*, std::size_t) noexcept override {}
  void host_writes(const void*, std::size_t) noexcept override {}
  void order(timeline, timeline) noexcept override {}
  void forget(timeline) noexcept override {}
  void host_waits_for(timeline) noexcept override {}
  void host_waits_for_device() noexcept override {}
  void add_memory(const void*, std::size_t, cudaMemoryType) noexcept override {}
  void remove_memory(const void*, std::size_t) noexcept override {}
  void add_variable(const void*, std::size_t, const char*) noexcept override {}
  void refuse_pointer(const void*, const char*) noexcept override {}
  void begin_block() noexcept override {}
  void synchronize_block() noexcept override {}
  void synchronize_lanes(unsigned, unsigned, bool) noexcept override {}
  void end_grid() noexcept override {}

  virtual ~reporter() = default;

 protected:
  // Starts a report about the thread that is running.
  report report_in_kernel(const std::string& kind, const std::string& message, const std::string& line) {
    launch_.kernel = grid.kernel, launch_.blocks = grid.grid_shape, launch_.threads = grid.block_shape;
    return report(kind + " in " + launch_.name())
        .sentence(message)
        .row("at", running_thread_text(line))
        .row("launched", launch_.origin());
  }

  static space space_of(cudaMemoryType type) noexcept {
    return type == cudaMemoryTypeDevice ? space::device : type == cudaMemoryTypeHost ? space::pinned : space::managed;
  }

 private:
  work launch_{};
};

}  // namespace checking
CUDA_ON_CPU_END
