// What cuguard.json and the version of cuguard decide, for C and C++.
#pragma once

// cuguard 0.0.0
#define CUGUARD_DETAIL_VERSION_NAMESPACE v0_0_0
#define CUGUARD_DETAIL_DEFAULT_POLICY throw

#if defined(CUGUARD_COMPILED) || defined(CUGUARD_DETAIL_COMPILED_v0_0_0)
#define CUGUARD_DETAIL_IS_COMPILED
#endif
