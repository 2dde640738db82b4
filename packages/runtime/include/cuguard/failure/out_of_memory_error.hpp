#pragma once

#include "error.hpp"

CUGUARD_DETAIL_BEGIN

/// Thrown when an allocation fails. The program can free something, or ask for less, and go on.
class out_of_memory_error : public error {
  friend struct detail::error_access;

  [[gnu::always_inline]] explicit out_of_memory_error(const error& cause) noexcept : error(cause) {}
};

CUGUARD_DETAIL_END
