// Helpers for the generated functions in cuguard::checked and cuguard::owned.
#pragma once

#include <initializer_list>

#include "../../reporting/checks.hpp"
#include "../reporting/arguments.hpp"
#include "unique_handle.hpp"

// These enclose the generated wrappers, and silence deprecation warnings inside them. The wrapper of a deprecated
// function is itself deprecated, so the warning appears at the user's call.
#define CUGUARD_DETAIL_WRAPPERS_BEGIN                                                            \
  _Pragma("GCC diagnostic push") _Pragma("GCC diagnostic ignored \"-Wdeprecated-declarations\"") \
      CUGUARD_DETAIL_NVCC_PRAGMA("nv_diagnostic push")                                           \
          CUGUARD_DETAIL_NVCC_PRAGMA("nv_diag_suppress 1215, 1216, 1444, 1445") CUGUARD_DETAIL_BEGIN
#define CUGUARD_DETAIL_WRAPPERS_END \
  CUGUARD_DETAIL_END                \
  CUGUARD_DETAIL_NVCC_PRAGMA("nv_diagnostic pop") _Pragma("GCC diagnostic pop")

CUGUARD_DETAIL_BEGIN
namespace detail {

// An argument together with the caller's source location. A variadic wrapper cannot end with a defaulted location, so
// it takes its first argument as this type.
template <class Parameter>
struct located {
  located(Parameter given, source_location caller = source_location::current()) noexcept
      : value(given), where(caller) {}

  Parameter value;
  source_location where;
};

// Raises the failure of a checked function, with its arguments in the report. For `subject`, see call_details.
template <class Status>
[[noreturn, gnu::cold]] CUGUARD_DETAIL_MAY_FAIL void raise_failed_wrapper(Status code, const char* function,
                                                                          source_location where,
                                                                          std::initializer_list<argument> arguments,
                                                                          void* subject = nullptr) {
  const call_details details{describe_arguments, arguments.begin(), arguments.end(), subject};
  raise_failure(failed_call(code, function, where, &details));
}

}  // namespace detail
CUGUARD_DETAIL_END
