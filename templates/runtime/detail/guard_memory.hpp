// The memory through which a failing kernel tells the host what happened. It is the host's, so it outlives the context.
// Each executable or shared library maps its own, and any of them can read all the others.
#pragma once

#include <cstdint>

#include "source_location.hpp"
#include "text.hpp"

CUGUARD_DETAIL_BEGIN
namespace detail {

// Other versions of cuguard in the process find the memory by this name. Change its number with any layout below.
constexpr const char* guard_memory_name = "cuguard-guards-1";

// What a view carries: the device's address of the fault record, plus in its low bits the number of a launch site.
// Site 0 is an unknown launch. A token of 0 has no record, and makes the device print instead.
using guard_token = std::uintptr_t;
constexpr unsigned launch_site_count = 4096;  // no more than the smallest page, whose alignment frees those bits

enum progress : unsigned { vacant, being_written, written };

// Written once, by one device thread.
struct fault_record {
  unsigned state;  // a `progress`
  unsigned site;
  unsigned long long index_magnitude;
  unsigned long long size;
  unsigned index_is_negative;
  int line;
  uint3 block;
  uint3 thread;
  uint3 grid_shape;
  uint3 block_shape;
  char function[256];
  char file[1024];
};

// A place that launches a kernel. It is never reused, so a token stays true however often a graph replays it.
struct launch_site {
  unsigned state;      // a `progress`
  const void* kernel;  // null under CUGUARD_LAUNCH
  const char* label;   // with a kernel, the name of a view's parameter or null; without, the text of the launch
  source_location where;
};

struct guard_memory {
  fault_record record;  // the only part that the device sees
  unsigned reported;
  // Only the owner's copy of cudart can name its kernels. Null once the owner, and what `sites` point to, is unloaded.
  void (*name_kernel)(const void*, text&) noexcept;
  launch_site sites[launch_site_count];
};

}  // namespace detail
CUGUARD_DETAIL_END
