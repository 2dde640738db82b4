// A launch with its types erased, which is the form that the code in src takes.
#pragma once

#include "../../launches/launch_config.hpp"
#include "../failure/argument.hpp"
#include "../failure/failure.hpp"

CUGUARD_DETAIL_BEGIN
namespace detail {

// An argument that is a view. The launch gives it a token, which tells it where to report.
struct view_argument {
  guard_token* token;
  const char* name;  // of its parameter, or null
  bool skips;
};

// A kernel with everything that it is to be launched with.
struct launch_call {
  const void* kernel;
  const char* name;  // from a generated launcher; used if CUDA cannot name the kernel
  const launch_request& request;
  void** addresses;  // of the arguments, as cudaLaunchKernel takes them
  const argument* arguments;
  view_argument* views;
  bool has_visible_pointers;  // no argument can hold an address that the record does not see
  bool can_store_views;       // one of the parameters points to memory whose type could hold a view
  unsigned argument_count = 0;
  unsigned view_count = 0;
  // The first integer that does not fit its parameter, if any, and that parameter's type.
  const argument* out_of_range = nullptr;
  unsigned out_of_range_bits = 0;
  bool out_of_range_is_signed = false;
};

// Launches the kernel, and returns null if CUDA accepted it. `file` is the kernel's source file if a generated launcher
// knows it, and otherwise null.
CUGUARD_DETAIL_API failure* run_launch(const launch_call& call, source_file* file) noexcept;

// Finds this module's CUDA file whose name, without folder or extension, matches that of `path`. Null if there is none.
// Further matches are linked to it through `namesake`.
CUGUARD_DETAIL_API source_file* find_file(const char* path) noexcept;

// The address by which the CUDA runtime identifies a kernel. An explicit `Kernel` type selects one of several
// overloads.
template <class Kernel>
[[gnu::always_inline]] inline const void* address_of(Kernel* kernel) noexcept {
#if CUGUARD_DETAIL_HAS_GPU
  return reinterpret_cast<const void*>(kernel);
#else
  return cuda_on_cpu::register_kernel(kernel);
#endif
}

}  // namespace detail
CUGUARD_DETAIL_END
