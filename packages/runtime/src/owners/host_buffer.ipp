// Reports a bad index that the host gave to a buffer.
#pragma once

#include <cuguard/detail/owners/host_buffer.hpp>

#include "../reporting/violation_report.ipp"

CUGUARD_DETAIL_COLD_BEGIN

inline failure* bad_index_failure(const located_index& index, std::size_t size, const char* name) noexcept {
  const auto forms = static_cast<unsigned>(report_value(index.value).form);
  const violation found{violation_type::of(violation_kind::bad_index, axis::none, 2, forms), {index.value.bits, size}};
  return host_violation_in(name, found, "index {index}, size {size}", index.at);
}

CUGUARD_DETAIL_COLD_END
