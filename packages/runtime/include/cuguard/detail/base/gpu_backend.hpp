// The macros that backend.hpp lists, for a GPU.
#pragma once

#ifndef __CUDACC_RTC__
#include <cuda_runtime_api.h>
#endif

#define CUGUARD_DETAIL_BACKEND_NAMESPACE CUGUARD_DETAIL_VERSION_NAMESPACE
#define CUGUARD_DETAIL_BACKEND_SUFFIX ""
#define CUGUARD_DETAIL_HAS_GPU 1
#define CUGUARD_DETAIL_AFTER_ATOMIC(has_changed) (void)(has_changed)
#define CUGUARD_DETAIL_CHEVRONS(...) __VA_ARGS__

#ifdef __CUDACC__
#define CUGUARD_DETAIL_HAS_KERNELS 1
#else
#define CUGUARD_DETAIL_HAS_KERNELS 0
#endif

#ifdef __CUDA_ARCH__
#define CUGUARD_DETAIL_UNROLL _Pragma("unroll")
#define CUGUARD_DETAIL_NO_UNROLL _Pragma("unroll 1")
#else
#define CUGUARD_DETAIL_UNROLL
#define CUGUARD_DETAIL_NO_UNROLL
#endif
