#pragma once

#include "../detail/launches/extents.hpp"

CUGUARD_DETAIL_BEGIN

/// How many bytes of dynamic shared memory each block gets. For more than 48 KiB, add shared_opt_in.
class shared_bytes {
 public:
  explicit constexpr shared_bytes(detail::integer bytes) noexcept : bytes_(bytes) {}

 private:
  friend class launch_config;
  detail::integer bytes_;
};

CUGUARD_DETAIL_END
