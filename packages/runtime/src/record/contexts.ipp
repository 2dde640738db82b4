// Finds the context that work will run in. Guard memory, file tokens and waits are all kept for each context, as CUDA
// keeps its own state: one device can have several, and cudaDeviceReset starts a new one.
#pragma once

#include <cuguard/detail/views/host_guard.hpp>

#include "../failure/process_state.ipp"
#include "../os/pages.ipp"
#include "kernel_name.ipp"
#include "recorder.ipp"

CUGUARD_DETAIL_COLD_BEGIN

// Maps a new guard_memory, and adds it to this module's list and to the record's. Returns null on failure.
inline guard_memory* map_guard_memory(launch_record& record) noexcept {
  auto* const memory = static_cast<guard_memory*>(os::map_named_memory(guard_memory_name, sizeof(guard_memory)));
  if (!memory) return nullptr;
  memory->name_kernel = copy_kernel_name;
  // Pinning ends with the context that did it, so each context pins the process's state at an address of its own.
  memory->state_alias =
      CUGUARD_DETAIL_HAS_GPU ? static_cast<process_state*>(os::map_second_address(&this_process())) : &this_process();
  memory->next_in_module = module_guard_memories;
  __atomic_store_n(&module_guard_memories, memory, __ATOMIC_RELEASE);
  memory->next = __atomic_load_n(&record.guards, __ATOMIC_RELAXED);
  while (
      !__atomic_compare_exchange_n(&record.guards, &memory->next, memory, false, __ATOMIC_RELEASE, __ATOMIC_RELAXED)) {
  }
  return memory;
}

// Lets the current context's kernels write to the guard memory, and returns their token. Returns 0 on failure: guards
// then still stop their kernels, and the failed assertion says why.
inline guard_token pin_guard_memory(guard_memory& memory) noexcept {
  const guard_token token = pin(&memory.faults, sizeof memory.faults);
  const std::uintptr_t signal = pin(&memory.state_alias->skips.parts.is_raised, sizeof(unsigned));
  memory.faults.skip_signal = reinterpret_cast<unsigned*>(signal);
  return signal && (token & ~address_bits) == 0 ? token : 0;
}

inline os::mutex context_lock = {};

// Returns what this module knows of a context. On the module's first use of the context, it sets up the guard memory.
inline context_info context_with_handle(launch_record& record, void* handle) noexcept {
  context_info context = no_context;
  if (!handle || module_driver.context_id(handle, &context.id) != 0) return no_context;
  context.handle = handle;
  context_lock.lock();
  guard_memory* memory = module_guard_memories;
  while (memory && memory->context.handle != handle) memory = memory->next_in_module;
  if (memory && memory->context.id == context.id) {
    context = {memory->context, memory->device, memory->token, memory};
  } else {
    if (memory) record_context_wait(record, memory->context.id, time_mask);  // the handle's last context is gone
    const context_switch inside(context);
    module_driver.current_device(&context.device);
    context.guards = memory ? memory : map_guard_memory(record);
    if (context.guards) {
      context.token = pin_guard_memory(*context.guards);
      context.guards->context = context;
      context.guards->device = context.device;
      __atomic_store_n(&context.guards->token, context.token, __ATOMIC_RELAXED);
    }
    __atomic_store_n(&latest_token, context.token, __ATOMIC_RELEASE);
  }
  context_lock.unlock();
  return context;
}

CUGUARD_DETAIL_COLD_END

CUGUARD_DETAIL_SOURCE_BEGIN

inline thread_local context_info last_context = no_context;

// Returns this thread's current context. Its id is 0 if the thread has none, the context is lost, or `record` is null.
inline const context_info& current_context(launch_record* record) noexcept {
  unsigned long long id = 0;
  if (CUGUARD_DETAIL_RARELY(!record || module_driver.context_id(nullptr, &id) != 0)) return no_context;
  void* handle = nullptr;
  if (CUGUARD_DETAIL_RARELY(id != last_context.id) && module_driver.current_context(&handle) == 0)
    last_context = context_with_handle(*record, handle);
  return last_context;
}

// This thread's cache of the context and flags of each stream. A stream's id is never reused, in any context, so an
// entry cannot go stale.
alignas(64) inline thread_local work_target known_streams[32];

[[gnu::cold]] inline void look_up_stream(launch_record& record, cudaStream_t stream, work_target& found) noexcept {
  void* handle = nullptr;
  unsigned flags = 0;
  if (module_driver.stream_context(stream, &handle) != 0 || module_driver.stream_flags(stream, &flags) != 0) return;
  found.context = context_with_handle(record, handle);
  found.is_blocking = (flags & cudaStreamNonBlocking) == 0;
  if (found.context.id) known_streams[found.stream.id % 32] = found;
}

// Finds the stream id and the context that work on `stream` goes to. `stream` is null if it is not known. The current
// context is assumed for an unknown stream, and for one that is being captured, because some queries would invalidate
// the capture. Returns false if the driver could not say.
[[gnu::always_inline]] inline bool find_target(launch_record& record, cudaStream_t stream,
                                               work_target& found) noexcept {
  if (stream && CUGUARD_DETAIL_RARELY(!query_stream(stream, found.stream))) return false;
  if (found.stream.id == 0) {
    found.context = current_context(&record);
  } else if (const work_target& known = known_streams[found.stream.id % 32]; known.stream.id == found.stream.id) {
    found.context = known.context;
    found.is_blocking = known.is_blocking;
  } else {
    look_up_stream(record, stream, found);
  }
  return found.context.id != 0;
}

CUGUARD_DETAIL_SOURCE_END
