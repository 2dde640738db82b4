#pragma once

#include <cuguard/cuguard.cuh>

// Queues sums[r] = the sum of row r on `stream`.
void row_sums(cuguard::span2d<const float> matrix, cuguard::span<float> sums, cudaStream_t stream);
