// The explain_function for NVRTC: see failed_call.hpp.
#pragma once

#include <nvrtc.h>

#include <string>

#include "report.hpp"

CUGUARD_DETAIL_BEGIN
namespace detail {

// Adds the compiler's whole log to a report.
CUGUARD_DETAIL_LOCAL bool explain_nvrtc(report& out, void* program) {
  const auto handle = static_cast<nvrtcProgram>(program);
  const bool has_log = out.entry.code == NVRTC_ERROR_COMPILATION || out.entry.code == NVRTC_ERROR_INVALID_OPTION ||
                       out.entry.code == NVRTC_ERROR_BUILTIN_OPERATION_FAILURE;
  std::size_t size = 0;
  if (!handle || !has_log || nvrtcGetProgramLogSize(handle, &size) != NVRTC_SUCCESS || size <= 1) return false;
  std::string log(size, '\0');
  if (nvrtcGetProgramLog(handle, log.data()) != NVRTC_SUCCESS) return false;
  while (!log.empty() && (log.back() == '\0' || log.back() == '\n')) log.pop_back();

  out.line("log:\n%s", log.c_str());
  out.fact("log", "%s", log.c_str());
  return true;
}

}  // namespace detail
CUGUARD_DETAIL_END
