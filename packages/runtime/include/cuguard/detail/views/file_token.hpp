// A view that a kernel makes for itself, as of shared memory, gets no token from the host. It uses a variable of its
// source file, which the first launch from that file sets in each context.
#pragma once

#include "../failure/fault_record.hpp"

CUGUARD_DETAIL_BEGIN
namespace detail {

#ifdef __CUDACC__
static __device__ guard_token file_token = 0;
#endif

#ifndef __CUDACC_RTC__

struct source_file {
  const void* token;  // the variable's symbol
  const char* path;
  source_file* earlier;              // in `source_files`
  source_file* namesake;             // the next file with the same stem, once find_file has looked for it
  unsigned long long connected[64];  // the ids of contexts in which it is set, each at its remainder
};

// The list of this module's CUDA files, which each joins as it loads. A generated launcher can be called from any file,
// and finds its kernel's file here.
CUGUARD_DETAIL_LOCAL source_file* source_files = nullptr;

CUGUARD_DETAIL_LOCAL bool list_file(source_file& file) noexcept {
  file.earlier = source_files;
  source_files = &file;
  return true;
}

#ifdef __CUDACC__
static source_file own_file{&file_token, __BASE_FILE__, nullptr, nullptr, {}};
[[maybe_unused]] static const bool own_file_is_listed = list_file(own_file);
#endif

// Functions that take this as a template argument have a copy in each file. A type in an unnamed namespace would not
// do: nvcc gives that a name, and exports them.
[[maybe_unused]] static source_file* this_file() noexcept {
#ifdef __CUDACC__
  return &own_file;
#else
  return nullptr;
#endif
}
using file_finder = source_file* (*)() noexcept;

#endif

}  // namespace detail
CUGUARD_DETAIL_END
