// The element types that the kernels take. Arithmetic is done in float, and each result is rounded once.
#pragma once

#include <cuguard/cuguard.cuh>

__device__ inline float load(float element) { return element; }
__device__ inline void store(float& element, float value) { element = value; }

#ifdef CUGUARD_CPU  // the CPU backend has no 16-bit types
#define FOR_EACH_ELEMENT_TYPE(apply) apply(float)
#else
#include <cuda_bf16.h>
#include <cuda_fp16.h>

#define FOR_EACH_ELEMENT_TYPE(apply) apply(float) apply(__half) apply(__nv_bfloat16)

// PyTorch's compiler flags turn off the conversion operators of these types.
__device__ inline float load(__half element) { return __half2float(element); }
__device__ inline float load(__nv_bfloat16 element) { return __bfloat162float(element); }
__device__ inline void store(__half& element, float value) { element = __float2half(value); }
__device__ inline void store(__nv_bfloat16& element, float value) { element = __float2bfloat16(value); }
#endif
