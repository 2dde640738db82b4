// The records in which a failing kernel tells the host what happened. They are in the host's memory, so they outlive
// the context.
#pragma once

#include "../base/standard_library.hpp"
#include "violation.hpp"

CUGUARD_DETAIL_BEGIN
namespace detail {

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

// The offset of `found` in a fault_record. NVRTC has no offsetof.
constexpr unsigned violation_offset = 8;
#ifndef __CUDACC_RTC__
static_assert(offsetof(fault_record, found) == violation_offset);
#endif
CUGUARD_DETAIL_SHARED_LAYOUT(fault_record, 1640);
CUGUARD_DETAIL_SHARED_LAYOUT(fault_records, 28016);

}  // namespace detail
CUGUARD_DETAIL_END
