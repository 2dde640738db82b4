// The memory through which a failing kernel tells the host what happened. It is the host's, so it outlives the context.
// Each executable or shared library maps its own, and any of them can read all the others.
#pragma once

#include <cstdint>

#include "../base/source_location.hpp"
#include "../base/text.hpp"
#include "violation.hpp"

CUGUARD_DETAIL_BEGIN
namespace detail {

// Other versions of cuguard in the process find the memory by this name. Change its number with any layout below.
constexpr const char* guard_memory_name = "cuguard-guards-1" CUGUARD_DETAIL_BACKEND_SUFFIX;

// What a view carries: the device's address of the fault records, plus in its low bits the number of a launch site.
// Site 0 is an unknown launch. A token of 0 stands for that of the kernel's file. For a view that skips, the top two
// bytes hold hashes of the launch's stream and thread, or 0 if any wait may report it.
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
  unsigned long long claims[skip_capacity];  // the token for which each record below was taken, or 0
  fault_record skipped[skip_capacity];
};

// A place that launches a kernel. It is never reused, so a token stays true however often a graph replays it.
struct launch_site {
  unsigned state;      // a `progress`
  const void* kernel;  // null under CUGUARD_LAUNCH
  const char* label;   // with a kernel, the name of a view's parameter or null; without, the text of the launch
  source_location where;
};

struct guard_memory {
  fault_records faults;  // the only part that the device sees
  unsigned reported;     // `faults.stopped`
  guard_memory* next;    // in the launch record's list
  // Only the owner's copy of cudart can name its kernels. Null once the owner, and what `sites` point to, is unloaded.
  void (*name_kernel)(const void*, text&) noexcept;
  launch_site sites[launch_site_count];
};

}  // namespace detail
CUGUARD_DETAIL_END
