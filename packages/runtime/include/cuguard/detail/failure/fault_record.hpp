// The records in which a failing kernel tells the host what happened. They are in host memory, and outlive the context.
#pragma once

#include "../base/standard_library.hpp"
#include "violation.hpp"

CUGUARD_DETAIL_BEGIN
namespace detail {

// Every view carries a token, which tells a failed guard where to report. Its bits are:
//
//   0 to 11    the number of the launch site, or 0 if the launch is not known
//   12 to 47   the device address of the fault_records, which are page-aligned
//   48 to 63   for a view that skips, an index into the launch record's `origins`, or 0 if the launch's stream and
//              thread are not known
//
// A view whose token is 0 uses the token of the kernel's source file: see file_token.hpp.
using guard_token = std::uintptr_t;
constexpr unsigned launch_site_count = 4096;  // at most the smallest page size, so it fits in the low bits
constexpr guard_token address_bits = (guard_token{1} << 48) - launch_site_count;
constexpr unsigned skip_capacity = 16;

// The state of a record that several threads may try to write.
enum progress : unsigned { vacant, being_written, written };

// The description of one failed guard. One device thread writes it.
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

// One module's records in one context: one for the guard that stopped a kernel, and several for skipped accesses.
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
