// Makes the failure for a call that returned a bad status.
#pragma once

#include <type_traits>

#include "../../failure/status.hpp"
#include "../failure/status_table.hpp"
#include "report.hpp"

CUGUARD_DETAIL_BEGIN
namespace detail {

struct argument;

// What a generated function knows of a failed call, beyond its name.
struct call_details {
  void (*describe)(report&, const call_details&) noexcept;  // a pointer, so plain checks need not compile it
  const argument* begin;
  const argument* end;
  void* subject;  // a handle that the library can be asked about, or null
};

// Adds a library's own error message to a report. Returns true if that makes cuguard's general advice unnecessary.
using explain_function = bool (*)(report&, void* subject);

// The base of `library<Status>` for every library but the runtime. Each adds its `name`, and a function `look_up` that
// gives a status_entry.
struct other_library {
  static constexpr bool known = true;
  static constexpr explain_function explain = nullptr;
};

// Builds the failure for a CUDA runtime call, and clears the pending error. `call` is the text of the call, and
// `details` may be null.
CUGUARD_DETAIL_API failure* failed_runtime_call(cudaError_t code, const char* call, source_location where,
                                                const call_details* details) noexcept;

// Builds the failure for a call to any other library. It never calls the CUDA runtime, which the program may not link.
CUGUARD_DETAIL_API failure* failed_library_call(const status_entry& status, explain_function explain, const char* call,
                                                source_location where, const call_details* details) noexcept;

template <class Status>
[[nodiscard, gnu::cold]] CUGUARD_DETAIL_LOCAL failure* failed_call(Status code, const char* call, source_location where,
                                                                   const call_details* details = nullptr) noexcept {
  if constexpr (std::is_same_v<Status, cudaError_t>) {
    return failed_runtime_call(code, call, where, details);
  } else {
    return failed_library_call(library<Status>::look_up(code), library<Status>::explain, call, where, details);
  }
}

// Asks a library for the name of a status, which may be newer than our table. `ask` is null unless the library is
// linked.
template <class Status>
CUGUARD_DETAIL_LOCAL const char* ask_name(const char* (*ask)(Status), Status code) noexcept {
  return ask ? ask(code) : nullptr;
}

template <class Status>
CUGUARD_DETAIL_LOCAL const char* ask_name(Status (*ask)(Status, const char**), Status code) noexcept {
  const char* name = nullptr;
  return ask && ask(code, &name) == Status{} ? name : nullptr;
}

}  // namespace detail
CUGUARD_DETAIL_END
