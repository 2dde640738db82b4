// Each source file's guard token. A view that a kernel creates, as of shared memory, gets no token from the host. It
// uses the device variable `file_token` instead, which the first launch from that file sets in each context.
#pragma once

#include "../failure/fault_record.hpp"

CUGUARD_DETAIL_BEGIN
namespace detail {

#ifdef __CUDACC__
static __device__ guard_token file_token = 0;
#endif

#ifndef __CUDACC_RTC__

// The host's record of one CUDA source file.
struct source_file {
  const void* token;  // the symbol of the file's `file_token`
  const char* path;
  source_file* next;                    // the next entry in `source_files`
  source_file* next_with_same_stem;     // the next file with the same stem, once find_file has looked for it
  unsigned long long token_set_in[64];  // the ids of contexts in which the token is set, indexed by id % 64
};

// The list of this module's CUDA files, which each joins as it loads. A generated launcher can be called from any file,
// and finds its kernel's file here.
CUGUARD_DETAIL_LOCAL source_file* source_files = nullptr;

CUGUARD_DETAIL_LOCAL bool list_file(source_file& file) noexcept {
  file.next = source_files;
  source_files = &file;
  return true;
}

#ifdef __CUDACC__
static source_file own_file{&file_token, __BASE_FILE__, nullptr, nullptr, {}};
[[maybe_unused]] static const bool own_file_is_listed = list_file(own_file);
#endif

// Returns the including file's source_file, or null outside CUDA files. This function is static, so a template that
// takes it as an argument is instantiated separately in each file. A type in an unnamed namespace would not do: nvcc
// gives that namespace a name, and exports the instantiations.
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
