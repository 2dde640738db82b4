// What the libraries other than the runtime have in common. None of this calls the runtime.
#pragma once

#include <cstring>

#include "../os/driver.hpp"
#include "diagnosis.hpp"

CUGUARD_DETAIL_BEGIN
namespace detail {

// A library that meets a lost context gives a status of its own, such as "execution failed", that hides the fault.
CUGUARD_DETAIL_COLD bool describe_hidden_fault(report& out, const char* call) noexcept {
  const bool has_no_context =
      std::strcmp(out.entry.library, "nvml") == 0 || std::strcmp(out.entry.library, "nvrtc") == 0;
  if (has_no_context || core_status(out.entry)) return false;
  std::size_t free_bytes = 0, total_bytes = 0;
  const status_entry fault = find_status("runtime", runtime_statuses, os::ask_free_memory(free_bytes, total_bytes));
  if (!fault.fatal) return false;
  out.entry.fatal = true;
  out.fact("call", "%.1000s", call);
  describe_lost_context(out, call, false, fault);
  return true;
}

struct other_library {
  static constexpr bool known = true;

  CUGUARD_DETAIL_COLD static bool describe_outside(report& out, const char* call) noexcept {
    return describe_hidden_fault(out, call) || describe_any_outside_cause(out, call, false);
  }

  CUGUARD_DETAIL_TRIVIAL static void measure_memory(std::size_t& free_bytes, std::size_t& total_bytes) noexcept {
    os::ask_free_memory(free_bytes, total_bytes);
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
