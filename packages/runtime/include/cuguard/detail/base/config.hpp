// The macros that the rest of the runtime is written with.
#pragma once

#if __cplusplus < 201703L
#error "cuguard needs C++17 or later: pass -std=c++17"
#endif

#ifdef __CUDACC_RTC__
#if !__has_builtin(__builtin_FILE)
#error "cuguard cannot learn a guard's line here: give NVRTC --std=c++20, or use NVRTC 12.9 or later"
#endif
#endif

#include "backend.hpp"
#include "policy.h"

// nvcc defines __NVCC__ for a .cpp file too, which only the host compiler reads.
#if (defined(__NVCC__) && defined(__CUDACC__)) || defined(__CUDACC_RTC__)
#define CUGUARD_DETAIL_NVCC_PRAGMA(text) _Pragma(text)
#else
#define CUGUARD_DETAIL_NVCC_PRAGMA(text)
#endif

// These open and close cuguard's namespace. The inline namespace has the version in its name, so two versions of
// cuguard can share a program. The pragma stops a warning about hidden templates that are given a type with internal
// linkage.
#define CUGUARD_DETAIL_BEGIN                                              \
  CUGUARD_DETAIL_NVCC_PRAGMA("nv_diagnostic push")                        \
  CUGUARD_DETAIL_NVCC_PRAGMA("nv_diag_suppress 1407") namespace cuguard { \
    inline namespace CUGUARD_DETAIL_BACKEND_NAMESPACE {
#define CUGUARD_DETAIL_END \
  }                        \
  }                        \
  CUGUARD_DETAIL_NVCC_PRAGMA("nv_diagnostic pop")

// A module is an executable or a shared library. By default each module has a private copy of cudart, with its own
// kernels and its own pending error. This macro hides a definition that depends on those, so that the dynamic linker
// cannot swap in another module's copy.
#define CUGUARD_DETAIL_LOCAL __attribute__((visibility("hidden"))) inline

// CUGUARD_DETAIL_API marks the declaration of a function that is defined in src. There are three ways to compile one:
//   - cuguard.cpp emits it, whether or not it is called. It stays inline, so the linker accepts any number of copies.
//   - With -DCUGUARD_COMPILED, every other file only declares it.
//   - With no flag, each public header ends by including the sources that it needs.
// cuguard.cmake passes a flag that has the version in its name. That flag may reach a project with another version's
// headers, which must ignore it.
#if defined(CUGUARD_DETAIL_IS_LIBRARY)
#define CUGUARD_DETAIL_API __attribute__((used)) CUGUARD_DETAIL_LOCAL
#define CUGUARD_DETAIL_HAS_SOURCES
#elif defined(CUGUARD_DETAIL_IS_COMPILED)
#define CUGUARD_DETAIL_API __attribute__((visibility("hidden")))
#else
#define CUGUARD_DETAIL_API CUGUARD_DETAIL_LOCAL
#define CUGUARD_DETAIL_HAS_SOURCES
#endif

// These enclose the code in a file in src. They put it in the namespace `detail`, with hidden visibility.
#define CUGUARD_DETAIL_SOURCE_BEGIN \
  CUGUARD_DETAIL_BEGIN              \
  namespace detail {                \
  _Pragma("GCC visibility push(hidden)")
#define CUGUARD_DETAIL_SOURCE_END \
  _Pragma("GCC visibility pop")   \
  }                               \
  CUGUARD_DETAIL_END

// CUGUARD_DETAIL_COLD_BEGIN and _END are like the SOURCE pair, for code that no passing check or ordinary launch runs.
// Without cuguard.cpp, each of the user's files compiles that code again, so g++ is told not to optimise it. Before
// version 10, g++ would not restore all of the user's own options afterwards.
#if defined(__GNUC__) && __GNUC__ >= 10 && !defined(__clang__) && !defined(__NVCOMPILER) && \
    !defined(CUGUARD_DETAIL_IS_LIBRARY)
#define CUGUARD_DETAIL_GCC_OPTIONS(text)           \
  CUGUARD_DETAIL_NVCC_PRAGMA("nv_diagnostic push") \
  CUGUARD_DETAIL_NVCC_PRAGMA("nv_diag_suppress 1675") _Pragma(text) CUGUARD_DETAIL_NVCC_PRAGMA("nv_diagnostic pop")
#else
#define CUGUARD_DETAIL_GCC_OPTIONS(text)
#endif
#define CUGUARD_DETAIL_COLD_BEGIN \
  CUGUARD_DETAIL_SOURCE_BEGIN     \
  CUGUARD_DETAIL_GCC_OPTIONS("GCC push_options") CUGUARD_DETAIL_GCC_OPTIONS("GCC optimize(\"O0\")")
#define CUGUARD_DETAIL_COLD_END CUGUARD_DETAIL_GCC_OPTIONS("GCC pop_options") CUGUARD_DETAIL_SOURCE_END

// CUGUARD_DETAIL_MAY_FAIL marks a function that can raise a failure: throw, abort or call the handler, as this file's
// policy says. An ABI tag puts the policy in its symbol, so that files with different policies can be linked together.
// A namespace could do that too, but would give each policy its own types. No function in src raises: each returns its
// failure instead.
#define CUGUARD_DETAIL_POLICY_ABI __attribute__((abi_tag(CUGUARD_DETAIL_POLICY_TAG)))
#define CUGUARD_DETAIL_MAY_FAIL CUGUARD_DETAIL_POLICY_ABI CUGUARD_DETAIL_LOCAL

#ifdef __CUDACC__
#define CUGUARD_DETAIL_HOST_DEVICE __host__ __device__
#define CUGUARD_DETAIL_NO_INLINE __noinline__
#else
#define CUGUARD_DETAIL_HOST_DEVICE
#define CUGUARD_DETAIL_NO_INLINE
#endif

// CUGUARD_DETAIL_INLINE forces inlining of the views' members, since the compiler can drop a redundant check only once
// it is part of the caller. CUGUARD_DETAIL_GUARDED is for members that have a guard, and so can raise on the host.
#ifdef __CUDACC_RTC__
#define CUGUARD_DETAIL_INLINE __device__ __forceinline__
#else
#define CUGUARD_DETAIL_INLINE CUGUARD_DETAIL_HOST_DEVICE __attribute__((always_inline)) inline
#endif
#define CUGUARD_DETAIL_GUARDED CUGUARD_DETAIL_POLICY_ABI CUGUARD_DETAIL_INLINE

// Turns off nvcc's check of execution spaces for the next template, whose argument may have host-only members.
#define CUGUARD_DETAIL_ANY_SPACE CUGUARD_DETAIL_NVCC_PRAGMA("nv_exec_check_disable")

// Branch hints, so that the compiler lays out an ordinary launch as straight-line code.
#define CUGUARD_DETAIL_USUALLY(condition) __builtin_expect(static_cast<bool>(condition), true)
#define CUGUARD_DETAIL_RARELY(condition) __builtin_expect(static_cast<bool>(condition), false)

// The name of an inline namespace for code whose meaning depends on which stream is the default.
#ifdef CUDA_API_PER_THREAD_DEFAULT_STREAM
#define CUGUARD_DETAIL_STREAM_MODE per_thread_stream
#else
#define CUGUARD_DETAIL_STREAM_MODE legacy_stream
#endif

#define CUGUARD_DETAIL_PRINTF(format_at, arguments_at) __attribute__((format(printf, format_at, arguments_at)))

// Marks a type that separately built copies of cuguard share, and gives its size in bytes. If this assertion fails, the
// type has changed: raise the number in the name of the shared memory that leads to it, and then update the size.
#define CUGUARD_DETAIL_SHARED_LAYOUT(type, bytes)                                                       \
  static_assert(__is_standard_layout(type) && __is_trivially_copyable(type) && sizeof(type) == (bytes), \
                #type " is shared between copies of cuguard, and must be plain data of a fixed size")

CUGUARD_DETAIL_BEGIN
namespace detail {

// nvcc warns about abi_tag on a member template of a class template, so there a template argument carries the tag.
struct CUGUARD_DETAIL_POLICY_ABI policy;

}  // namespace detail
CUGUARD_DETAIL_END
