// What the libraries other than the runtime have in common. None of this calls the runtime.
#pragma once

#include <cstring>

#include "diagnosis.hpp"

CUGUARD_DETAIL_BEGIN
namespace detail {

struct other_library {
  static constexpr bool known = true;

  CUGUARD_DETAIL_COLD static bool describe_outside(report& out, const char* call) noexcept {
    return describe_any_outside_cause(out, call, false);
  }

  // Adds the library's own words. True if they are a better ending than our advice.
  static bool explain(report&, void* /*subject*/) noexcept { return false; }
};

// A library may know the name of a status that is newer than our table. `ask` is null unless the library is linked.
template <class Status>
CUGUARD_DETAIL_COLD const char* ask_name(const char* (*ask)(Status), Status code) noexcept {
  return ask ? ask(code) : nullptr;
}

template <class Status>
CUGUARD_DETAIL_COLD const char* ask_name(Status (*ask)(Status, const char**), Status code) noexcept {
  const char* name = nullptr;
  return ask && ask(code, &name) == Status{} ? name : nullptr;
}

}  // namespace detail
CUGUARD_DETAIL_END
