// The guard modes, and the CUGUARD_GUARDS macro that sets a file's default mode.
#pragma once

#include "../detail/base/config.hpp"

#define CUGUARD_DETAIL_GUARDS_stop 1
#define CUGUARD_DETAIL_GUARDS_skip 2
#define CUGUARD_DETAIL_GUARDS_off 3
#define CUGUARD_DETAIL_GUARDS_PASTED(name) CUGUARD_DETAIL_GUARDS_##name
#define CUGUARD_DETAIL_GUARDS_NAMED(name) CUGUARD_DETAIL_GUARDS_PASTED(name)

// CUGUARD_DETAIL_MODE_NAMESPACE names an inline namespace for types, such as array, that depend on the file's mode but
// have no template argument for it.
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

/// What happens when a guard fails in a kernel, as for a bad index. The mode is a view's last template argument, as in
/// span<float, guard_mode::skip>. The default is `stop`, or what -DCUGUARD_GUARDS names. Under `skip`, a view whose
/// construction fails the guard is empty.
///
/// On the host, a failed guard throws at once under both `stop` and `skip`. In a file that includes only device.cuh, it
/// fails an assertion instead.
enum class guard_mode {
  stop,  ///< end the kernel and lose the CUDA context; the host's next check throws fatal_error
  skip,  ///< leave the access out and go on; the host's next check or wait throws error
  off,   ///< check nothing
};

CUGUARD_DETAIL_END
