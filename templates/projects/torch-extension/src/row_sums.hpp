#pragma once

#include <cuguard/cuguard.cuh>

// Queues sums[r] = the sum of row r on `stream`. T is one of the types in element_types.cuh.
template <class T>
void row_sums(cuguard::strided<const T, 2> matrix, cuguard::span<T> sums, cudaStream_t stream);
