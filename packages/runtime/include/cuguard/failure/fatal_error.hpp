#pragma once

#include "error.hpp"

CUGUARD_DETAIL_BEGIN

/// Thrown for a failure that has left the CUDA context unusable. Only a new process can use the GPU again.
class fatal_error : public error {
  friend struct detail::error_access;

  [[gnu::always_inline]] explicit fatal_error(const error& cause) noexcept : error(cause) {}
};

CUGUARD_DETAIL_END
