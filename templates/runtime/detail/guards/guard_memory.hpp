// The memory through which a failing kernel tells the host what happened. It is the host's, so it outlives the context.
// Each executable or shared library maps one for each context, and any of them can read all the others. Two GPUs must
// not share one: their atomics on the host's memory do not exclude each other.
#pragma once

#include <cstdint>

#include "../base/source_location.hpp"
#include "../base/text.hpp"
#include "../checks/process_state.hpp"
#include "violation.hpp"

CUGUARD_DETAIL_BEGIN
namespace detail {

// Libraries find the memory through the launch record. Change the number in `record_name` with any layout below.
constexpr const char* guard_memory_name = "cuguard-guards" CUGUARD_DETAIL_BACKEND_SUFFIX;

// What a view carries: the device's address of the fault records, plus in its low bits the number of a launch site.
// Site 0 is an unknown launch. A token of 0 stands for that of the kernel's file. For a view that skips, the top two
// bytes index the launch record's `origins`, or are 0 if the launch's stream and thread are not known.
using guard_token = std::uintptr_t;
constexpr unsigned launch_site_count = 4096;  // no more than the smallest page, whose alignment frees those bits
constexpr guard_token address_bits = (guard_token{1} << 48) - launch_site_count;
constexpr unsigned skip_capacity = 16;

enum progress : unsigned { vacant, being_written, written };

// Written by one device thread.
struct fault_record {
  unsigned state;  // a `progress`
  unsigned site;
  violation found;
  int line;
  uint3 block;
  uint3 thread;
  uint3 grid_shape;
  uint3 block_shape;
  char message[256];
  char function[256];
  char file[1024];
};

struct fault_records {
  fault_record stopped;
  unsigned* skip_signal;                     // the device's address of the process's `skips.parts.is_raised`
  unsigned long long claims[skip_capacity];  // the token for which each record below was taken, or 0
  fault_record skipped[skip_capacity];
};

// A place that launches a kernel. It is never reused, so a token stays true however often a graph replays it.
struct launch_site {
  unsigned state;      // a `progress`
  const void* kernel;  // null under CUGUARD_LAUNCH
  const char* label;   // with a kernel, the name of a view's parameter or null; without, the text of the launch
  source_location where;
  bool can_store_views;                // one of the kernel's parameters points to memory whose type could hold a view
  unsigned long long launches_before;  // how many the record had when this site first launched
};

struct guard_memory;

// What one executable or shared library knows of a context.
struct context_info : context_ref {
  int device;
  guard_token token;     // for an unknown launch; 0 if the guard memory could not be mapped or pinned
  guard_memory* guards;  // null if it could not be mapped
};

struct guard_memory {
  fault_records faults;    // the only part that the device sees
  unsigned reported;       // `faults.stopped`
  guard_memory* next;      // in the launch record's list
  guard_memory* next_own;  // in its owner's list
  context_info context;
  process_state* state_alias;  // an address of the process's state that this context alone pins
  // Only the owner's copy of cudart can name its kernels. Null once the owner, and what `sites` point to, is unloaded.
  void (*name_kernel)(const void*, text&) noexcept;
  launch_site sites[launch_site_count];
};

}  // namespace detail
CUGUARD_DETAIL_END
