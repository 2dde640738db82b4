// What a guard does with a bad index, and the switch that chooses that for a whole file.
#pragma once

#include "../detail/base/config.hpp"

#define CUGUARD_DETAIL_GUARDS_stop 1
#define CUGUARD_DETAIL_GUARDS_skip 2
#define CUGUARD_DETAIL_GUARDS_off 3
#define CUGUARD_DETAIL_GUARDS_PASTED(name) CUGUARD_DETAIL_GUARDS_##name
#define CUGUARD_DETAIL_GUARDS_NAMED(name) CUGUARD_DETAIL_GUARDS_PASTED(name)

// The second macro names an inline namespace for types that have no mode among their template arguments.
#if !defined(CUGUARD_GUARDS) || CUGUARD_DETAIL_GUARDS_NAMED(CUGUARD_GUARDS) == CUGUARD_DETAIL_GUARDS_stop
#define CUGUARD_DETAIL_DEFAULT_MODE ::cuguard::guard_mode::stop
#define CUGUARD_DETAIL_MODE_NAMESPACE guards_stop
#elif CUGUARD_DETAIL_GUARDS_NAMED(CUGUARD_GUARDS) == CUGUARD_DETAIL_GUARDS_skip
#define CUGUARD_DETAIL_DEFAULT_MODE ::cuguard::guard_mode::skip
#define CUGUARD_DETAIL_MODE_NAMESPACE guards_skip
#elif CUGUARD_DETAIL_GUARDS_NAMED(CUGUARD_GUARDS) == CUGUARD_DETAIL_GUARDS_off
#define CUGUARD_DETAIL_DEFAULT_MODE ::cuguard::guard_mode::off
#define CUGUARD_DETAIL_MODE_NAMESPACE guards_off
#else
#error "CUGUARD_GUARDS must be stop, skip or off"
#endif

CUGUARD_DETAIL_BEGIN

/// What a kernel does with a bad index. It is a view's last template argument, as in span<float, guard_mode::skip>.
/// The default is `stop`, or what -DCUGUARD_GUARDS names.
enum class guard_mode {
  stop,  ///< end the kernel, which loses the CUDA context
  skip,  ///< leave the access out, and fail at the host's next wait
  off,   ///< check nothing
};

CUGUARD_DETAIL_END
