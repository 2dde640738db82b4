// Chooses what a failure does in this file: throw, abort, or call the program's handler. C and C++ share this.
#pragma once

#include "settings.h"

#define CUGUARD_DETAIL_POLICY_throw 1
#define CUGUARD_DETAIL_POLICY_abort 2
#define CUGUARD_DETAIL_POLICY_handler 3
#define CUGUARD_DETAIL_POLICY_PASTED(name) CUGUARD_DETAIL_POLICY_##name
#define CUGUARD_DETAIL_POLICY_NAMED(name) CUGUARD_DETAIL_POLICY_PASTED(name)

#ifdef CUGUARD_ON_FAILURE
#define CUGUARD_DETAIL_POLICY CUGUARD_DETAIL_POLICY_NAMED(CUGUARD_ON_FAILURE)
#else
#define CUGUARD_DETAIL_POLICY CUGUARD_DETAIL_POLICY_NAMED(CUGUARD_DETAIL_DEFAULT_POLICY)
#endif

#if !CUGUARD_DETAIL_POLICY
#error "CUGUARD_ON_FAILURE must be throw, abort or handler"
#elif CUGUARD_DETAIL_POLICY == CUGUARD_DETAIL_POLICY_throw && defined(__cpp_exceptions)
#define CUGUARD_DETAIL_THROWS
#define CUGUARD_DETAIL_POLICY_TAG "throws"
#elif CUGUARD_DETAIL_POLICY != CUGUARD_DETAIL_POLICY_handler
#define CUGUARD_DETAIL_POLICY_TAG "aborts"
#elif defined(__cpp_exceptions)
#define CUGUARD_DETAIL_HANDLES
#define CUGUARD_DETAIL_POLICY_TAG "handles"
#else
#define CUGUARD_DETAIL_HANDLES
#define CUGUARD_DETAIL_POLICY_TAG "handles_without_unwinding"
#endif
