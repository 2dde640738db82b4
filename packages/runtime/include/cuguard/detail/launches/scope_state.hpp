// The state of a launch_scope, and the functions that start and end one.
#pragma once

#include "../failure/failure.hpp"
#include "../record/launch_in_progress.hpp"
#include "../views/file_token.hpp"

CUGUARD_DETAIL_BEGIN
namespace detail {

// The first launch that another module made inside a launch_scope and that CUDA refused. That module's cudart keeps the
// error to itself, so this is filled in from the driver's log.
struct foreign_refusal {
  foreign_refusal() noexcept {}  // leaves the texts unwritten

  int code = 0;                            // 0 if there was none
  unsigned long long launches_before = 0;  // the launch record's count when the scope began
  foreign_refusal* outer = nullptr;        // the enclosing scope's foreign_refusal
  char reason[256];
  char library[256];
};

struct scope_state {
  scope_state(cudaStream_t its_stream, source_location made) noexcept : stream(its_stream), where(made) {}

  cudaStream_t stream;
  source_location where;
  launch_in_progress launch;
  foreign_refusal foreign;
  bool has_ended = false;
};

// Starts a scope, or returns a failure if an error is already pending. `file` is the source file that has the scope.
CUGUARD_DETAIL_API failure* begin_scope(scope_state& scope, source_file* file) noexcept;

// Gives what failed inside the scope, or null. In a destructor that runs while an exception unwinds the stack, it logs
// the failure instead: a second exception would terminate the program, and lose both.
CUGUARD_DETAIL_API failure* end_scope(scope_state& scope, bool in_destructor) noexcept;

}  // namespace detail
CUGUARD_DETAIL_END
