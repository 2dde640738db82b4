// A failure as plain data. The functions in src return one, and the inline code that called them raises it.
#pragma once

#include "../../base/source_location.hpp"
#include "../../failure/error_kind.hpp"

CUGUARD_DETAIL_BEGIN
namespace detail {

// Everything that cuguard knows about one status code.
struct status_entry {
  int code;
  bool fatal;          // the context is lost
  const char* name;    // null if the library's table lacks the code
  const char* advice;  // null if cuguard has none
  const char* library;
};

// The parts of a failure that are known before its report is written.
struct failure_head {
  error_kind kind;
  status_entry entry;
  source_location where;  // where it was noticed
};
CUGUARD_DETAIL_SHARED_LAYOUT(failure_head, 56);

// A failure with its report. It is one block from malloc, which holds the two strings too.
struct failure {
  failure_head head;
  const char* message;
  const char* facts;
  bool is_skip;  // it reports accesses that a guard skipped
};

}  // namespace detail
CUGUARD_DETAIL_END
