// The memory check. Every access of a kernel must lie within something that a GPU could reach, and the host must keep
// out of device memory. AddressSanitizer knows the bounds of local variables, and checks the host's own memory.
#pragma once

#include <cstring>

#include "host_addresses.hpp"
#include "reporter.hpp"

CUDA_ON_CPU_BEGIN
namespace checking {

// These are linked after the variables that are spread out by their alignment, so that a gap follows the last one too.
alignas(CUDA_ON_CPU_SHARED_ALIGNMENT) __attribute__((used)) static char end_of_zeroed_variables;
alignas(CUDA_ON_CPU_SHARED_ALIGNMENT) __attribute__((used)) static char end_of_initialised_variables = 1;

class memory_check : public reporter {
 public:
  void kernel_accesses(address start, std::size_t bytes, access_kind kind, const void*) {
    if (is_backend_state(start)) return;
    if (is_local(start)) {
      check_local(start, bytes, kind);
      if (!code_.is_in_arguments() || is_write(kind)) return;
      const locked lock(state_lock);
      return check_function(code_.kernel_reads_local(start, bytes));
    }
    const locked lock(state_lock);
    const object* const found = memory_.find_for_kernel(start);
    if (!found || !found->holds(start, bytes) || !found->freed.empty() || is_host_variable(*found))
      check_stray(start, bytes, kind, found);
    if (found && code_.is_in_use()) check_code_address(start, bytes, kind, *found);
  }

  void callback_accesses(address start, std::size_t bytes, access_kind kind) { host_accesses(start, bytes, kind); }

  void host_accesses(address start, std::size_t bytes, access_kind kind) {
    const locked lock(state_lock);
    const object* const found = memory_.find(start);
    if (!found || !found->freed.empty()) return;
    if (found->where != space::device && !found->is_device_variable) {
      if (found->where != space::variable && found->holds(start, bytes))
        code_.host_accesses(start, bytes, is_write(kind));
      return;
    }
    const char* const copy = !found->is_device_variable ? "cudaMemcpy"
                             : is_write(kind)           ? "cudaMemcpyToSymbol"
                                                        : "cudaMemcpyFromSymbol";
    report(found->is_device_variable ? "device variable used on the host" : "device pointer used on the host")
        .sentence(format("a %s of %s by host code, which has to copy them with %s", noun(kind),
                         bytes_text(bytes).c_str(), copy))
        .row("at", user_lines(current_stack()))
        .row("memory", found->text())
        .finish();
  }

  void add_memory(const void* start, std::size_t bytes, cudaMemoryType type) noexcept override {
    const locked lock(state_lock);
    memory_.add(address_of(start), bytes, space_of(type));
  }

  void remove_memory(const void* start, std::size_t bytes) noexcept override {
    const locked lock(state_lock);
    memory_.mark_freed(address_of(start));
    code_.forget(address_of(start), bytes);
  }

  void begin_work(timeline line, cudaStream_t stream, const char* what) noexcept override {
    reporter::begin_work(line, stream, what);
    const locked lock(state_lock);
    code_.begin_work();
    has_checked_arguments_ = false;
  }

  // A copy reads each row just before it writes it, and a memset only writes.
  void work_reads(const void* start, std::size_t) noexcept override { copy_source_ = start; }
  void host_reads(const void* start, std::size_t) noexcept override { copy_source_ = start; }
  void work_writes(const void* start, std::size_t bytes) noexcept override {
    const locked lock(state_lock);
    const void* const source = std::exchange(copy_source_, nullptr);
    source ? code_.copies(start, source, bytes) : code_.forget(address_of(start), bytes);
  }

  void add_variable(const void* start, std::size_t bytes, const char* name) noexcept override {
    const locked lock(state_lock);
    memory_.add_device_variable(address_of(start), bytes, name);
  }

  void refuse_pointer(const void* start, const char* reason) noexcept override {
    const locked lock(state_lock);
    report text("invalid pointer");
    text.sentence(reason).row("at", user_lines(current_stack()));
    if (const object* const found = memory_.find(address_of(start))) {
      text.row("memory", found->text());
      if (!found->freed.empty()) text.row("freed", user_lines(found->freed));
    }
    text.finish();
  }

  // The program passes a pointer to free or to delete.
  void host_frees(const void* start) {
    const auto is_cudas = [&] {
      const locked lock(state_lock);
      const object* const found = memory_.find(address_of(start));
      return found && found->freed.empty() && found->where != space::pinned;  // pinned memory may only be registered
    };
    if (is_cudas()) refuse_pointer(start, "free or delete is given memory that needs cudaFree");
  }

  void begin_block() noexcept override {
    const locked lock(state_lock);
    // An access before the first shared variable may lie outside its module, and so would not load the variables.
    if (grid.kernel->shared) memory_.find_for_kernel(address_of(grid.kernel->shared->symbol.start));
    memory_.set_dynamic_shared(address_of(grid.shared), grid.shared_bytes);
    if (!std::exchange(has_checked_arguments_, true)) check_arguments();
  }

  void end_grid() noexcept override {
    const locked lock(state_lock);
    memory_.set_dynamic_shared(0, 0);
  }

  // The compiler has found a pointer to be misaligned, or else outside the variable that it was made from.
  void check_pointer(address pointer, std::size_t alignment) {
    if (pointer % alignment != 0) {
      const std::string message = format("0x%zx is not a multiple of %zu, as its type requires", pointer, alignment);
      report_in_kernel("misaligned address", message, user_lines(current_stack())).finish();
    }
    // Any other variable is checked at the access, which can name it.
    if (is_local(pointer)) report_overrun(actor::kernel, "an access is outside a local variable of the thread");
  }

  // Names the kernel and its launch, ahead of AddressSanitizer's own report.
  void introduce_crash() {
    report_in_kernel("fault", "AddressSanitizer gives the cause below", user_lines({})).print();
  }

  // Reports an overrun that the compiler's own test has found.
  void report_overrun(actor who, const char* message) {
    const std::string line = user_lines(current_stack());
    if (who == actor::kernel) return report_in_kernel("overrun", message, line).finish();
    report("overrun on the host").sentence(message).row("at", line).finish();
  }

 private:
  static const char* noun(access_kind kind) noexcept { return is_write(kind) ? "write" : "read"; }

  void check_local(address start, std::size_t bytes, access_kind kind) {
    // A red zone is too wide to lie between the ends of a scalar, and testing those is much quicker.
    const bool is_outside = bytes <= 8 ? os::is_poisoned(start) || os::is_poisoned(start + bytes - 1)
                                       : os::first_poisoned_byte(reinterpret_cast<void*>(start), bytes) != nullptr;
    if (is_outside) stray("overrun", kind, bytes, "is outside a local variable of the thread").finish();
  }

  // A small argument is passed in registers, so its use cannot be seen. A function's address in one is taken to be
  // used.
  void check_arguments() {
    constexpr std::size_t most_bytes_in_registers = 16;
    for (std::size_t i = 0; i < grid.kernel->parameter_count; ++i) {
      const std::size_t bytes = grid.kernel->parameter_bytes[i];
      for (const address value : code_.add_argument(grid.arguments[i], bytes)) {
        if (bytes <= most_bytes_in_registers) check_function(value, {address_of(grid.kernel->start)});
      }
    }
  }

  void check_code_address(address start, std::size_t bytes, access_kind kind, const object& found) {
    if (is_write(kind)) return code_.forget(start, bytes);
    // A virtual call reads the object's pointer to its table, and then an entry of that table.
    if (found.holds(code_.last_read(), 1) && found.symbol && std::strncmp(found.symbol, "_ZTV", 4) == 0) {
      report_in_kernel("host object", "a virtual function is called on an object that the host constructed",
                       user_lines(current_stack()))
          .row("memory", demangled(found.symbol))
          .sentence("A GPU cannot reach the host's virtual table, so construct the object in a kernel.")
          .finish();
    }
    check_function(code_.kernel_reads(start, bytes));
  }

  // Reports an address that the host took, if it is a function's. `at` is where the kernel came by it.
  void check_function(address value, const call_stack& at = {}) {
    if (!is_function(value)) return;
    if (is_in_managed_variable(value)) return code_.count_as_fetched(value);
    report_in_kernel("host function pointer", "the host took this function's address, and a GPU cannot call that",
                     user_lines(at.empty() ? current_stack() : at))
        .row("defined", user_lines({value}))
        .sentence("Store the address in a __device__ variable, and fetch it with cudaMemcpyFromSymbol.")
        .finish();
  }

  // The host may have fetched an address from such a variable, with a read that is not seen.
  bool is_in_managed_variable(address value) {
    for (const auto& segment : code_.segments()) memory_.load_segment(segment.second);
    return memory_.any([=](const object& each) {
      return each.symbol && each.where == space::managed &&
             ::memmem(reinterpret_cast<void*>(each.start), each.bytes, &value, sizeof value);
    });
  }

  // An address within `memory` that the launch passed, as an argument or inside one. It is null if there is none.
  static const void* argument_in(range memory) noexcept {
    for (std::size_t i = 0; i < grid.kernel->parameter_count; ++i) {
      for (std::size_t at = 0; at + sizeof(void*) <= grid.kernel->parameter_bytes[i]; at += sizeof(void*)) {
        const void* passed;
        std::memcpy(&passed, static_cast<char*>(grid.arguments[i]) + at, sizeof passed);
        if (memory.overlaps({passed})) return passed;
      }
    }
    return nullptr;
  }

  // Without `cuguard cc`, a __device__ variable looks like any other. What gives a host variable away is that the
  // launch passed its address, which it may do for a __device__ variable only after cudaGetSymbolAddress.
  static bool is_host_variable(const object& found) noexcept {
    if (found.where != space::variable) return false;
    const void* const passed = argument_in({reinterpret_cast<void*>(found.start), found.bytes});
    return passed && !region_of_pointer(passed);
  }

  void check_stray(address start, std::size_t bytes, access_kind kind, const object* found) {
    if (found && !found->freed.empty()) {
      return stray("use after free", kind, bytes, "is in memory that was freed")
          .row("memory", found->text())
          .row("freed", user_lines(found->freed))
          .finish();
    }
    if (found && is_host_variable(*found)) {
      return stray("host pointer", kind, bytes, "is at the host's address of a variable, which a GPU cannot reach")
          .row("memory", found->text())
          .finish();
    }
    if (!found && os::is_thread_local(start)) return;  // such as errno
    const range host = found                                                          ? range{}
                       : grid.host.stack().overlaps({reinterpret_cast<void*>(start)}) ? grid.host.stack()
                                                                                      : os::heap_object_at(start);
    if (host.start && host.start != grid.shared) {
      return stray(argument_in(host) ? "host pointer" : "illegal address", kind, bytes,
                   "is in the host's pageable memory, which a GPU cannot reach")
          .finish();
    }
    const object* const near = found ? found : memory_.nearest(start);
    if (!near) return stray("illegal address", kind, bytes, format("at 0x%zx is in no allocation", start)).finish();

    // What lies between two variables, and is no red zone, the compiler has put there without a name.
    const bool is_spread_out = near->is_device_variable && near->start % CUDA_ON_CPU_SHARED_ALIGNMENT == 0;
    const bool may_be_unnamed = !found && near->where == space::variable && !is_spread_out;
    if (may_be_unnamed && !os::first_poisoned_byte(reinterpret_cast<void*>(start), bytes)) return;
    const auto offset = static_cast<long long>(start - near->start);
    stray("overrun", kind, bytes,
          format("at offset %lld is %s", offset, offset < 0 ? "before the start" : "past the end"))
        .row("memory", near->text())
        .finish();
  }

  report stray(const char* title, access_kind kind, std::size_t bytes, const std::string& where) {
    return report_in_kernel(title, format("a %s of %s %s", noun(kind), bytes_text(bytes).c_str(), where.c_str()),
                            user_lines(current_stack()));
  }

  memory_map memory_;
  host_addresses code_;
  const void* copy_source_ = nullptr;
  bool has_checked_arguments_ = false;
};

}  // namespace checking
CUDA_ON_CPU_END
