#pragma once

#include "../base/config.hpp"

CUGUARD_DETAIL_BEGIN
namespace detail {

// Identifies the work that had been queued on a stream at some moment. A wait takes a checkpoint before it starts. If
// the wait succeeds, the launch record learns that all that work has finished.
struct checkpoint {
  unsigned long long stream_id = 0;  // 0 if it is not known
  unsigned long long time = 0;       // by the record's clock
  bool covers_others = false;        // a wait for the legacy default stream also waits for other streams
};

}  // namespace detail
CUGUARD_DETAIL_END
