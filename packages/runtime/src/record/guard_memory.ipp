// The memory through which a failing kernel tells the host what happened. Each module maps one for each context, and
// any module can read all the others. Two GPUs must not share one: their atomics on the host's memory do not exclude
// each other.
#pragma once

#include <cuguard/base/source_location.hpp>
#include <cuguard/detail/failure/fault_record.hpp>
#include <cuguard/detail/failure/process_state.hpp>
#include <cuguard/detail/record/name_capacity.hpp>

CUGUARD_DETAIL_BEGIN
namespace detail {

// Modules find the memory through the launch record, so raise the number in `record_name` when a layout below changes.
constexpr const char* guard_memory_name = "cuguard-guards" CUGUARD_DETAIL_BACKEND_SUFFIX;

// A place that launches a kernel. It is never reused, so a token stays true however often a graph replays it.
// The views of a named buffer start with a site that has only its `name`, and no launch.
struct launch_site {
  unsigned state;      // a `progress`
  unsigned name;       // the number of a buffer's name in `names`, or 0
  const void* kernel;  // null under CUGUARD_LAUNCH
  const char* label;   // a view parameter's name, or null; if `kernel` is null, the source text of the launch
  source_location where;
  bool can_store_views;                // one of the kernel's parameters points to memory whose type could hold a view
  unsigned long long launches_before;  // the record's count of launches when this site was added
};
CUGUARD_DETAIL_SHARED_LAYOUT(launch_site, 56);

// A buffer's name. Like a site, it is never reused.
struct stored_name {
  unsigned state;  // a `progress`
  char text[name_capacity];
};
CUGUARD_DETAIL_SHARED_LAYOUT(stored_name, 68);

constexpr unsigned stored_name_count = 1024;
constexpr unsigned named_site_limit = launch_site_count / 2;  // so that names cannot crowd out the launches

struct guard_memory {
  fault_records faults;          // the only part that the device sees
  unsigned reported;             // not 0 once `faults.stopped` has been reported
  guard_memory* next;            // in the launch record's list
  guard_memory* next_in_module;  // in the list of the module that mapped it
  context_ref context;
  int device;
  guard_token token;           // for an unknown launch; 0 if the memory could not be pinned
  process_state* state_alias;  // an address of the process's state that this context alone pins
  // Names a kernel of the module that mapped this memory, which only that module's cudart can do. Null once the module
  // is unloaded, and with it the kernels and strings that `sites` point to.
  void (*name_kernel)(const void* kernel, char* name, std::size_t capacity) noexcept;
  launch_site sites[launch_site_count];
  unsigned named_sites;                  // how many of those have a name
  stored_name names[stored_name_count];  // the first stays empty
};
CUGUARD_DETAIL_SHARED_LAYOUT(guard_memory, 327104);

}  // namespace detail
CUGUARD_DETAIL_END

CUGUARD_DETAIL_SOURCE_BEGIN

// The head of this module's list of guard memories. The list only grows.
inline guard_memory* module_guard_memories = nullptr;

[[gnu::always_inline]] inline guard_memory* first_module_guard_memory() noexcept {
  return __atomic_load_n(&module_guard_memories, __ATOMIC_ACQUIRE);
}

CUGUARD_DETAIL_SOURCE_END
