#pragma once

#include <cuguard/cuguard.cuh>

// Queues y = a * x + y on `stream`, for two views of one shape. T is one of the types in element_types.cuh.
template <class T>
void strided_saxpy(float a, cuguard::strided<const T, 8> x, cuguard::strided<T, 8> y, cudaStream_t stream);
