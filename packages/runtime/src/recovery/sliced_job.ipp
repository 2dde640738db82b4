// Reports the misuse of a sliced_job.
#pragma once

#include <cuguard/recovery/sliced_job.hpp>

#include "../reporting/diagnosis.ipp"

CUGUARD_DETAIL_COLD_BEGIN

inline failure* bad_job_failure(const char* problem, source_location where) noexcept {
  report out(error_kind::bad_argument, look_up(cudaErrorInvalidValue), where);
  out.line("a sliced_job %s", problem);
  return refuse(out);
}

CUGUARD_DETAIL_COLD_END
